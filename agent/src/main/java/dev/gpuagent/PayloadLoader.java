package dev.gpuagent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent and its libraries from a folder of the jar, where the program's class loaders and
 * scanners do not find them. There is one for the life of the JVM, as native code loads only once.
 */
final class PayloadLoader extends ClassLoader {
  private static final String FOLDER = "gpuagent-payload/";

  static {
    registerAsParallelCapable();
  }

  private static @Nullable PayloadLoader instance;

  private final JarFile jar;
  private final ProtectionDomain domain = PayloadLoader.class.getProtectionDomain();

  private PayloadLoader() throws IOException, URISyntaxException {
    super("gpuagent", getPlatformClassLoader());
    jar = new JarFile(new File(domain.getCodeSource().getLocation().toURI()), false);
    // With -ea, a library's assertion would fail on the program's thread.
    clearAssertionStatus();
  }

  static synchronized Class<?> load(String name)
      throws IOException, URISyntaxException, ClassNotFoundException {
    if (instance == null) {
      instance = new PayloadLoader();
    }
    return instance.loadClass(name);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // protobuf does without it, and from Java 24 the JVM warns of its use.
    if (name.equals("sun.misc.Unsafe")) {
      throw new ClassNotFoundException(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream in =
          name.startsWith("java.")
              ? null
              : getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) {
          return getParent().loadClass(name);
        }
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length, domain);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    ZipEntry entry = jar.getEntry(entryOf(name));
    try {
      return entry == null ? null : jar.getInputStream(entry);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    String entry = entryOf(name);
    try {
      return jar.getEntry(entry) == null
          ? null
          : URI.create("jar:" + new File(jar.getName()).toURI() + "!/" + entry).toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String entryOf(String name) {
    return FOLDER + name + (name.endsWith(".class") ? "data" : "");
  }
}
