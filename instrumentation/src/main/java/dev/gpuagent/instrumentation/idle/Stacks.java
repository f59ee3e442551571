package dev.gpuagent.instrumentation.idle;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Jvmti;
import dev.gpuagent.instrumentation.stack.NamedFrame;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes other threads' stacks, for one thread. JVMTI does it by a handshake with that thread alone.
 * {@link Thread#getStackTrace} stops all threads on Java 17 and tells no frame's class, so it
 * serves only for virtual threads, and where the jar has no C library.
 */
final class Stacks {
  private static final int DEPTH = 512;
  private static final Pattern AGENT =
      Pattern.compile("dev\\.gpuagent\\.(agent|backends|instrumentation|recorder)\\..*");

  private static final String DOWNCALL = "jdk.internal.foreign.abi.DowncallStub";

  private static @Nullable Boolean connected;

  private final CallPaths paths;
  private final Supplier<String> programClass;
  private final long roomInFrames;
  private final long[] pairs = new long[2 * DEPTH];

  // They hold no class, so that a plugin can be unloaded.
  private final Map<LongBuffer, Stack> stacks = new HashMap<>();
  private final Map<Frame, Frame> frames = new HashMap<>();
  private int framesInStacks;
  private int classVersion;

  Stacks(CallPaths paths, Supplier<String> programClass, long roomInFrames) {
    this.paths = paths;
    this.programClass = programClass;
    this.roomInFrames = roomInFrames;
  }

  static synchronized boolean takesAlone(Thread thread) {
    if (connected == null) {
      connected = OwnLibrary.exists() && Jvmti.connect();
    }
    return connected && !thread.getClass().getName().endsWith("VirtualThread");
  }

  /**
   * Holds the thread no longer than it must: what it gives names the frames. Null if the thread has
   * ended.
   */
  @Nullable Supplier<Stack> take(Thread thread) {
    // A frame of its own takes some four times the room of a reference to one.
    int version = Jvmti.CLASS_VERSION.get();
    if (framesInStacks + 4L * frames.size() > roomInFrames || version != classVersion) {
      classVersion = version;
      stacks.clear();
      frames.clear();
      framesInStacks = 0;
    }
    if (takesAlone(thread)) {
      int depth = Jvmti.walk(thread, pairs);
      return depth == 0 ? null : () -> name(thread, depth);
    }
    StackTraceElement[] elements = thread.getStackTrace();
    return elements.length == 0 ? null : () -> describe(elements);
  }

  private Stack name(Thread thread, int depth) {
    Stack stack =
        stacks.computeIfAbsent(
            LongBuffer.wrap(Arrays.copyOf(pairs, 2 * depth)), key -> describe(depth));
    return stack.mayBeInLibrary()
        ? stack.in(Jvmti.libraryOf(thread, stack.nativeMethod().isEmpty() ? 0 : pairs[0]))
        : stack;
  }

  private Stack describe(int depth) {
    List<NamedFrame> named = new ArrayList<>();
    boolean inAgent = false;
    boolean inDowncall = false;
    for (int i = 0; i < depth; i++) {
      Class<?> type = Jvmti.classOf(pairs[2 * i]);
      if (type == null || type.isHidden()) {
        inDowncall |= named.isEmpty() && type != null && type.getName().startsWith(DOWNCALL);
        continue;
      }
      if (type.getClassLoader() == getClass().getClassLoader()
          || type.getName().equals(Bridge.NAME)) {
        inAgent = true;
        named.clear();
      } else {
        named.add(Jvmti.frame(type, pairs[2 * i], pairs[2 * i + 1]));
      }
    }
    framesInStacks += depth;
    boolean inNative = !named.isEmpty() && named.get(0).isNative();
    boolean inOthersCode = inNative ? !paths.isJdksOrBindings(named.get(0).type()) : inDowncall;
    return stackOf(
        paths.describe(named).frames(), inAgent, inNative, OwnLibrary.ON_LINUX && inOthersCode);
  }

  private Stack describe(StackTraceElement[] elements) {
    List<Frame> named = new ArrayList<>();
    boolean inAgent = false;
    for (StackTraceElement element : elements) {
      String type = element.getClassName();
      if (type.equals(Bridge.NAME) || AGENT.matcher(type).matches()) {
        inAgent = true;
        named.clear();
      } else if (type.indexOf('/') < 0) {
        int line = Math.max(0, element.getLineNumber());
        named.add(
            new Frame(
                type + "." + element.getMethodName(),
                element.getFileName(),
                line,
                originOf(element)));
      }
    }
    return stackOf(named, inAgent, !named.isEmpty() && elements[0].isNativeMethod(), false);
  }

  /** A sample is kept for a while, so it shares its frames with the others. */
  private Stack stackOf(List<Frame> named, boolean inAgent, boolean inNative, boolean inLibrary) {
    List<Frame> shared =
        named.stream().map(frame -> frames.computeIfAbsent(frame, Function.identity())).toList();
    return new Stack(
        new CallPath(shared),
        inAgent,
        inNative && !inAgent ? named.get(0).function() : "",
        inLibrary && !inAgent);
  }

  /**
   * By its name alone, a frame is the program's if it is in the main class's package, or under it.
   */
  private Frame.Origin originOf(StackTraceElement element) {
    String module = requireNonNullElse(element.getModuleName(), "");
    if (module.startsWith("java.") || module.startsWith("jdk.")) {
      return Frame.Origin.PLATFORM;
    }
    String own = packageOf(programClass.get());
    String its = packageOf(element.getClassName());
    return (own.isEmpty() ? its.isEmpty() : its.startsWith(own))
        ? Frame.Origin.APPLICATION
        : Frame.Origin.LIBRARY;
  }

  private static String packageOf(String type) {
    return type.substring(0, type.lastIndexOf('.') + 1);
  }
}
