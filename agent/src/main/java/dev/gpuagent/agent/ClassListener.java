package dev.gpuagent.agent;

import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.NativeMethods;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.ranges.RangeSource;
import dev.gpuagent.instrumentation.stack.Jvmti;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sees every class that loads, and passes on the few that it knows by name. */
final class ClassListener implements ClassFileTransformer {
  // Asking for it later would need a permission.
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  private final Instrumentation instrumentation;
  private final KnownClasses known;
  private final Log log;
  private final Recording recording;
  private final NativeUseDetector natives;
  private final Hooks hooks;
  private final List<RangeSource> rangeSources;

  ClassListener(Profiler profiler, Recording recording, NativeUseDetector natives, Hooks hooks) {
    instrumentation = profiler.instrumentation;
    known = profiler.known;
    log = profiler.console;
    this.recording = recording;
    this.natives = natives;
    this.hooks = hooks;
    rangeSources = profiler.rangeSources.chosenBy(recording.options);
  }

  /** No method of the JDK or the agent is hooked. A binding counts in any loader. */
  static boolean isProgramsOwn(@Nullable ClassLoader loader) {
    return loader != null && loader != ClassListener.class.getClassLoader() && loader != PLATFORM;
  }

  void open() {
    // A class that is first needed inside transform would load while another is loading.
    natives.classSeen("", true, null);
    NativeMethods.areIn(new byte[0]);
    rangeSourceOf("", ClassLoader.getSystemClassLoader(), new byte[0]);
    Faults.describe(new Error());
    Text.printable("");
    Console.preload();
    OwnThreads.privileged(Object::new);
    instrumentation.addTransformer(this, true);
    retransform(true);
  }

  /** Puts the classes back as they were. */
  void close() {
    if (instrumentation.removeTransformer(this)) {
      retransform(false);
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    try {
      if (redefined != null) {
        Jvmti.noteRedefinition();
      }
      if (name != null && loader != ClassListener.class.getClassLoader()) {
        natives.classSeen(name, isProgramsOwn(loader), original);
      }
      if (name == null) {
        return null;
      } else if (isWanted(name, loader)) {
        return OwnThreads.privileged(() -> rewrite(name, original));
      }
      RangeSource source = rangeSourceOf(name, loader, original);
      return source == null ? null : OwnThreads.privileged(() -> rewrite(name, source, original));
    } catch (Throwable fault) {
      if (name != null && isWanted(name, loader)) {
        cannotIntercept(name, fault);
      }
      return null;
    }
  }

  private byte @Nullable [] rewrite(String name, byte[] original) {
    Binding binding = known.bindingOf(name);
    if (binding != null && binding.name() != null) {
      recording.bindings.add(binding.name());
      recording.signals.guardOrRepair();
    }
    Interception interception = recording.gpuCodeSeen(name.replace('/', '.'));
    if (interception == null) {
      return null;
    }
    log.detail("intercepting " + name.replace('/', '.'));
    return binding != null
        ? known.rewrite(interception, name, original)
        : known.rewriteHooked(interception, hooks, name, original);
  }

  private byte @Nullable [] rewrite(String name, RangeSource source, byte[] original) {
    try {
      Interception interception = recording.rangeSourceSeen();
      return interception == null ? null : interception.rewrite(name, source, original);
    } catch (RuntimeException | LinkageError fault) {
      recording.lacksRanges(name.replace('/', '.') + " opens no ranges: " + Faults.describe(fault));
      log.detail(Faults.trace(fault));
      return null;
    }
  }

  private @Nullable RangeSource rangeSourceOf(
      String name, @Nullable ClassLoader loader, byte @Nullable [] file) {
    for (int i = 0; i < rangeSources.size(); i++) {
      RangeSource source = rangeSources.get(i);
      if ((isProgramsOwn(loader) || (loader == null && source.mayBeAnAgent()))
          && source.concerns(name, file)) {
        return source;
      }
    }
    return null;
  }

  private boolean isWanted(String name, @Nullable ClassLoader loader) {
    Binding binding = known.bindingOf(name);
    return (binding != null
            && (binding.convention() != Convention.RECEIVER || natives.mayIntercept()))
        || (isProgramsOwn(loader) && hooks.concern(name));
  }

  private void retransform(boolean opening) {
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      boolean programsOwn = isProgramsOwn(type.getClassLoader());
      if (type.getModule().isNamed() && !programsOwn && !type.isInterface()) {
        continue;
      }
      String name = type.getName().replace('.', '/');
      if (opening) {
        natives.classSeen(name, programsOwn, null);
      }
      try {
        // A class may have been changed for native interception before that turned out to be off.
        boolean wanted =
            isWanted(name, type.getClassLoader())
                || rangeSourceOf(name, type.getClassLoader(), null) != null
                || (!opening && known.bindingOf(name) != null);
        if (wanted && instrumentation.isModifiableClass(type)) {
          instrumentation.retransformClasses(type);
        }
      } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError fault) {
        cannotIntercept(name, fault);
      }
    }
  }

  private void cannotIntercept(String name, Throwable fault) {
    log.warn(
        "calls of " + name.replace('/', '.') + " cannot be intercepted: " + Faults.describe(fault));
    log.detail(Faults.trace(fault));
  }
}
