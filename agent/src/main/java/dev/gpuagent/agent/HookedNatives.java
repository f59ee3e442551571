package dev.gpuagent.agent;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.bytecode.NativeWrapper;
import dev.gpuagent.recorder.Log;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * Gives hooked native methods a Java body as their classes load. It stays for the life of the JVM,
 * which links them by the prefix only while it is registered.
 */
final class HookedNatives implements ClassFileTransformer {
  private final Hooks hooks;
  private final KnownClasses known;
  private final Log log;

  private HookedNatives(Hooks hooks, KnownClasses known, Log log) {
    this.known = known;
    this.hooks = hooks;
    this.log = log;
  }

  static void install(Instrumentation instrumentation, Hooks hooks, KnownClasses known, Log log) {
    HookedNatives transformer = new HookedNatives(hooks, known, log);
    // Loads what transform needs before any class is loading.
    ClassListener.isProgramsOwn(null);
    instrumentation.addTransformer(transformer, false);
    instrumentation.setNativeMethodPrefix(transformer, NativeWrapper.PREFIX);
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    try {
      boolean wanted =
          name != null
              && ClassListener.isProgramsOwn(loader)
              && hooks.concern(name)
              && known.bindingOf(name) == null;
      return wanted
          ? NativeWrapper.rewrite(
              original,
              method -> hooks.match(requireNonNull(name).replace('/', '.') + "." + method))
          : null;
    } catch (RuntimeException fault) {
      log.warn("native methods of " + name + " cannot be hooked: " + fault);
      return null;
    }
  }
}
