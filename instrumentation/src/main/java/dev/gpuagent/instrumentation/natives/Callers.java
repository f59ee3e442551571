package dev.gpuagent.instrumentation.natives;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.SparkTasks;
import dev.gpuagent.instrumentation.calls.ThreadState;
import dev.gpuagent.instrumentation.idle.NativeThreads;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Jvmti;
import dev.gpuagent.instrumentation.stack.NamedFrame;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.PathTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Java side of caller.c: the thread and the call path of each message. For one thread. */
final class Callers {
  private static final int MAX_STACK_NUMBERS = 1 << 16;
  private static final int FRAME_WORDS = 3;

  private final @Nullable CallPaths paths;
  private final QuickHash quick;
  private final int[] pathsByNumber;

  /** mailbox.c knows what each slot holds, and sends a name before it is needed. */
  private final @Nullable Caller[] byName = new Caller[2048];

  /** For calls of several threads, and of one whose name found no room. */
  final Caller unknown = new Caller(Text.OTHERS, 0);

  /** The latest that waited for a call. */
  private Caller waiter = unknown;

  /** What a thread's name tells. */
  static final class Caller {
    final String name;
    final @Nullable Task task;
    private final long nameHash;

    /** For calls without a Java stack, once there has been one. */
    private int path = PathTable.NONE;

    private CallPath frames = CallPath.NONE;
    private long libraryHash;

    private Caller(String name, long nameHash) {
      this.name = name;
      this.nameHash = nameHash;
      task = SparkTasks.namedBy(name);
    }
  }

  /** Without paths, no stacks are taken. The hooks' table of stacks takes so many bytes. */
  Callers(@Nullable CallPaths paths, QuickHash quick, int bytes) {
    this.paths = paths;
    this.quick = quick;
    pathsByNumber =
        new int
            [paths == null
                ? 0
                : Math.min(MAX_STACK_NUMBERS, Integer.highestOneBit(bytes / Long.BYTES))];
  }

  /** False if this JVM's threads cannot be named. */
  boolean start() {
    return Jvmti.connect() && start(pathsByNumber.length);
  }

  /** The quick hash starts a little after a recording does, and may be turned off later. */
  void followQuickHash() {
    checkQuickHashEvery(quick.isOn() ? QuickHash.CHECK_PERIOD : 0);
  }

  /** Takes a {@link Message#STACK}, once. */
  void learnStack(Message stack) {
    pathsByNumber[stack.stack()] = PathTable.NONE;
    LongBuffer words = stack.body();
    List<NamedFrame> frames = new ArrayList<>();
    for (int at = 0; at < words.limit(); at += FRAME_WORDS) {
      Class<?> type = takeClass(words.get(at + 2));
      if (type != null && !type.isHidden()) {
        frames.add(Jvmti.frameAtLine(type, words.get(at), (int) words.get(at + 1)));
      }
    }
    CallPaths known = requireNonNull(paths);
    pathsByNumber[stack.stack()] =
        stack.status() == 0 ? known.idOf(frames) : known.idOfInferred(frames);
  }

  void learnName(Message name) {
    byName[slotOf(name)] = new Caller(ThreadState.shownName(name.name()), name.nameHash());
  }

  Caller of(Message call) {
    Caller known = byName[slotOf(call)];
    return known != null && known.nameHash == call.nameHash() ? known : unknown;
  }

  /** The thread in whose ranges the call is: its own, or the one that waited for it. */
  long ownerOf(Message call) {
    return isInferred(call) ? call.word(Message.WAITER, 0) : call.thread();
  }

  /** That thread's. */
  @Nullable Task taskOf(Message call, Caller caller) {
    if (!isInferred(call)) {
      return caller.task;
    }
    long hash = call.hash(Message.WAITER_NAME);
    if (waiter.nameHash != hash) {
      ByteBuffer name = ByteBuffer.wrap(call.bytes(Message.WAITER_NAME));
      waiter =
          new Caller(name.order(ByteOrder.nativeOrder()).asCharBuffer().toString().trim(), hash);
    }
    return waiter.task;
  }

  int pathOf(Message call) {
    if (paths == null) {
      return PathTable.NONE;
    } else if (call.stack() == 0 || (call.has(Message.WAITER) && !isInferred(call))) {
      Caller caller = withFrames(call);
      caller.path = caller.path != PathTable.NONE ? caller.path : paths.idOf(caller.frames);
      return caller.path;
    }
    int path = pathsByNumber[call.stack()];
    if (call.believedStack() != 0) {
      quick.checked(pathsByNumber[call.believedStack()] == path);
    }
    return path;
  }

  /** For a call of a framework's own thread. */
  void tell(NativeThreads threads, Message call) {
    Caller caller = withFrames(call);
    threads.note(call.thread(), caller.name, isInferred(call) ? ownerOf(call) : 0, caller.frames);
  }

  /** The threads of several libraries may have one name. */
  private Caller withFrames(Message call) {
    Caller caller = of(call);
    long hash = call.hash(Message.LIBRARY);
    if (caller.libraryHash != hash) {
      CallPath thread = new CallPath(List.of(Frame.ofThread(caller.name)));
      String library = new String(call.bytes(Message.LIBRARY), UTF_8).trim();
      caller.frames = library.isEmpty() ? thread : thread.under(Frame.ofLibrary(library));
      caller.path = PathTable.NONE;
      caller.libraryHash = hash;
    }
    return caller;
  }

  private boolean isInferred(Message call) {
    return call.has(Message.WAITER) && pathsByNumber[call.stack()] != PathTable.NONE;
  }

  private int slotOf(Message message) {
    return (int) message.nameHash() & (byName.length - 1);
  }

  private static native boolean start(int stackNumbers);

  /** With 0, the quick hash is not used. */
  private static native void checkQuickHashEvery(int calls);

  private static native @Nullable Class<?> takeClass(long reference);
}
