package dev.gpuagent.agent;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.NativeMethods;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Sees every class that loads, and passes on the few that it knows by name. */
final class ClassListener implements ClassFileTransformer {
  // Asking for it later would need a permission.
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  private final Instrumentation instrumentation;
  private final Recording recording;
  private final DoorWatch door;
  private final @Nullable Hooks hooks;
  private final Log log;

  ClassListener(
      Instrumentation instrumentation,
      Recording recording,
      DoorWatch door,
      @Nullable Hooks hooks,
      Log log) {
    this.door = door;
    this.instrumentation = instrumentation;
    this.recording = recording;
    this.hooks = hooks;
    this.log = log;
  }

  /** No method of the JDK or the agent is hooked. A binding counts in any loader. */
  static boolean isProgramsOwn(@Nullable ClassLoader loader) {
    return loader != null && loader != ClassListener.class.getClassLoader() && loader != PLATFORM;
  }

  void open() {
    // A class that is first needed inside transform would load while another is loading.
    isWanted("org/jocl/CL", null);
    NativeMethods.areIn(new byte[0]);
    Faults.describe(new Error());
    Text.printable("");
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
      if (name != null && loader != ClassListener.class.getClassLoader()) {
        door.classSeen(name, isProgramsOwn(loader), original);
      }
      return name != null && isWanted(name, loader)
          ? OwnThreads.privileged(() -> advise(name, original))
          : null;
    } catch (Throwable fault) {
      if (name != null && isWanted(name, loader)) {
        cannotIntercept(name, fault);
      }
      return null;
    }
  }

  private byte @Nullable [] advise(String name, byte[] original) {
    Interception interception = recording.bindingSeen(name);
    if (interception == null) {
      return null;
    }
    log.detail("intercepting " + name.replace('/', '.'));
    Binding binding = recording.known.bindingOf(name);
    return binding != null
        ? recording.known.rewrite(interception, name, original)
        : recording.known.rewriteHooked(interception, requireNonNull(hooks), name, original);
  }

  private boolean isWanted(String name, @Nullable ClassLoader loader) {
    Binding binding = recording.known.bindingOf(name);
    return (binding != null && (binding.convention() != Convention.RECEIVER || door.mayOpen()))
        || (hooks != null && isProgramsOwn(loader) && hooks.concern(name));
  }

  private void retransform(boolean opening) {
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      boolean programsOwn = isProgramsOwn(type.getClassLoader());
      if (type.getModule().isNamed() && !programsOwn && !type.isInterface()) {
        continue;
      }
      String name = type.getName().replace('.', '/');
      if (opening) {
        door.classSeen(name, programsOwn, null);
      }
      try {
        // Aparapi's class may have been changed before the native door turned out to be shut.
        boolean wanted =
            isWanted(name, type.getClassLoader())
                || (!opening && recording.known.bindingOf(name) != null);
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
