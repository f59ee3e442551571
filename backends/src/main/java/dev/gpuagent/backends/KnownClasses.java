package dev.gpuagent.backends;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.calls.Convention;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the APIs' bindings by their class names alone, which have slashes. It is asked about
 * every class that loads, in JVMs that never touch a GPU too, so it loads no class until one
 * matches.
 */
public final class KnownClasses {
  private static final String API_MODULE = "dev/gpuagent/api/Agent";

  private final List<GpuApi> apis;
  private final Map<String, Binding> bindings = new HashMap<>();
  private final Map<String, Integer> apiOf = new HashMap<>();
  private final Map<String, String> frameworks = new HashMap<>();
  private final Set<String> roots = new HashSet<>();
  private final Set<String> partialPackages = new HashSet<>();
  private final Set<String> packages = new HashSet<>();
  private final List<String> driverFiles = new ArrayList<>();
  private final List<String> bindingFiles = new ArrayList<>();

  public KnownClasses(List<GpuApi> apis) {
    this.apis = apis;
    add(Binding.partial(Convention.OBJECTS, API_MODULE), 0);
    for (int api = 0; api < apis.size(); api++) {
      for (Binding binding : apis.get(api).bindings()) {
        add(binding, api);
      }
      frameworks.putAll(apis.get(api).frameworks());
      driverFiles.addAll(apis.get(api).libraries());
    }
  }

  public List<GpuApi> apis() {
    return apis;
  }

  /** Null unless the class is to be rewritten. */
  public @Nullable Binding bindingOf(String className) {
    return bindings.get(className);
  }

  /** Whether bytecode interception sees all that the class's native methods do with a GPU. */
  public boolean isOfBinding(String className) {
    for (String root : roots) {
      if (className.startsWith(root)) {
        return !partialPackages.contains(packageOf(className));
      }
    }
    return false;
  }

  /** The framework of a class whose GPU work only native interception can see, or null. */
  public @Nullable String frameworkOf(String className) {
    for (Map.Entry<String, String> framework : frameworks.entrySet()) {
      if (className.startsWith(framework.getKey())) {
        return framework.getValue();
      }
    }
    return null;
  }

  /**
   * Takes an exact name with dots, as the bindings' sample programs live in packages below theirs.
   */
  public boolean isBindingPackage(String name) {
    return packages.contains(name);
  }

  /** How the files of the loaders and drivers begin, with spaces between them. */
  public String driverFiles() {
    return String.join(" ", driverFiles);
  }

  /** Those, and the bindings' own libraries. */
  public String ownFiles() {
    return String.join(" ", driverFiles(), String.join(" ", bindingFiles));
  }

  /** Rewrites a class that has a {@link #bindingOf binding}. */
  public byte[] rewrite(Interception interception, String className, byte[] original) {
    int api = requireNonNull(apiOf.get(className));
    return interception.rewrite(
        className,
        requireNonNull(bindings.get(className)).convention(),
        api,
        className.equals(API_MODULE)
            ? ApiCall::new
            : function -> apis.get(api).handlerOf(className, function),
        original);
  }

  /** Rewrites a class that the user has hooked, for the first API that can tell its work. */
  public byte[] rewriteHooked(
      Interception interception, Hooks hooks, String className, byte[] original) {
    for (int api = 0; api < apis.size(); api++) {
      GpuApi taker = apis.get(api);
      if (taker.hookHandler(false) != null) {
        return interception.rewrite(
            className,
            hooks,
            api,
            wrapsNative -> requireNonNull(taker.hookHandler(wrapsNative)),
            original);
      }
    }
    return original;
  }

  private void add(Binding binding, int api) {
    if (binding.name() != null) {
      roots.add(binding.root());
      packages.add(binding.basePackage());
      bindingFiles.add(binding.nativeFiles());
    }
    for (String className : binding.classes()) {
      bindings.put(className, binding);
      apiOf.put(className, api);
      if (binding.name() == null) {
        partialPackages.add(packageOf(className));
      }
      if (binding.convention() != Convention.RECEIVER) {
        packages.add(packageOf(className));
      }
    }
  }

  private static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('/')).replace('/', '.');
  }
}
