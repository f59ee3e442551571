package dev.gpuagent.it.programs;

import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs {@link Awkward} twice, each time in a new loader over the arguments. As in OSGi, such a
 * loader asks its parent only for java.* and for the prefix in the property "shared".
 */
public final class PluginHost extends URLClassLoader {
  private PluginHost(URL[] path) {
    super(path);
  }

  public static void main(String[] arguments) throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : arguments) {
      path.add(new File(entry).toURI().toURL());
    }
    List<Reference<?>> loaders = List.of(runPlugin(path), runPlugin(path));
    for (int i = 0; i < 10; i++) {
      System.gc();
    }
    System.out.println("unloaded " + loaders.stream().filter(one -> one.refersTo(null)).count());
  }

  private static Reference<?> runPlugin(List<URL> path) throws Exception {
    try (PluginHost loader = new PluginHost(path.toArray(URL[]::new))) {
      Thread.currentThread().setContextClassLoader(loader);
      loader
          .loadClass("dev.gpuagent.it.programs.Awkward")
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[] {"plain"});
      return new WeakReference<>(loader);
    } finally {
      Thread.currentThread().setContextClassLoader(null);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith("java.") || name.startsWith(System.getProperty("shared", "java."))) {
      return getParent().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
