package dev.gpuagent.instrumentation.natives;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.backends.cuda.CudaCalls;
import dev.gpuagent.backends.opencl.ClFunction;
import dev.gpuagent.backends.opencl.DispatchTables;
import dev.gpuagent.backends.opencl.OpenClCalls;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.OtherDoor;
import dev.gpuagent.instrumentation.calls.Replay;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.PathTable;
import dev.gpuagent.recorder.RecordSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The native door of one recording. One thread opens it, reads the hooks' messages, and closes it.
 */
public final class NativeInterception implements OtherDoor {
  private static final long BUSY_PAUSE_NS = 10_000_000;
  private static final long IDLE_PAUSE_NS = 50_000_000;
  private static final long ENQUEUE_WAIT_NS = 100_000_000;
  private static final long CATCH_UP_NS = 2_000_000_000;
  private static final long GLANCE_NS = 200_000;

  private final Session session;
  private final Mailbox mailbox;
  private final Replay replay;
  private final @Nullable NativeStacks stacks;
  private final @Nullable Hooked[] byShape = new Hooked[Signature.IDS];
  private @Nullable DispatchTables tables;
  private boolean listens;
  private volatile boolean seesOpenCl;
  private volatile long postedUntilNs = System.nanoTime();

  /**
   * A call's message stays here until it is recorded or counted, so that a fault cannot lose it.
   */
  private @Nullable Message inHand;

  private long openClCalls;
  private long cudaCalls;

  private record Hooked(Intercepted function, Signature shape) {}

  public NativeInterception(
      Session session, MissedCalls missed, QuickHash quick, int mailboxBytes) {
    this.session = session;
    if (!OwnLibrary.exists() || !Callers.start(session.paths != null)) {
      throw new IllegalStateException("this JVM's threads are not laid out as expected");
    }
    mailbox = new Mailbox(mailboxBytes);
    replay = new Replay(session, missed);
    stacks = session.paths == null ? null : new NativeStacks(session.paths, quick);
  }

  /** Takes what {@link LibraryListener} has asked for. */
  public void open(int wanted) {
    session.beginSetUp();
    try {
      if (session.nativeDoor == null) {
        Mailbox.claim(Mailbox.OPENCL | Mailbox.CUDA | Mailbox.OWN_THREAD);
        mailbox.open();
        session.nativeDoor = this;
        session.contexts.startPosting();
      }
      if ((wanted & (LibraryListener.OPENCL_LOADERS | LibraryListener.OPENCL_DRIVER)) != 0) {
        openOpenCl((wanted & LibraryListener.OPENCL_LOADERS) != 0);
      }
      if ((wanted & LibraryListener.CUDA_DRIVER) != 0 && !listens) {
        openCuda();
      }
    } finally {
      session.endSetUp();
    }
  }

  /** Posts the calls that have come, and then rests. */
  public void read() {
    if (tables != null) {
      tables.hookTables();
    }
    if (stacks != null) {
      stacks.followQuickHash();
    }
    Mailbox.rest(drain() ? BUSY_PAUSE_NS : IDLE_PAUSE_NS);
  }

  /** The hooks only pass calls on from now on. Unless the JVM exits, they are taken out too. */
  public void close(boolean exiting) {
    if (!mailbox.isOpen()) {
      return;
    }
    session.contexts.stopPosting();
    try {
      for (long startNs = System.nanoTime();
          Mailbox.shut() > 0 && System.nanoTime() - startNs < ENQUEUE_WAIT_NS;
          OwnThreads.pause(GLANCE_NS)) {
        drain();
      }
      drain();
    } finally {
      mailbox.close();
      if (!exiting) {
        DispatchTables.restore();
      }
    }
    drain();
    postedUntilNs = Long.MAX_VALUE;
    if (listens) {
      session.cuda.stopListening(exiting);
    }
  }

  /** What it has seen, as "12 OpenCL calls". Empty if nothing. */
  public String seen() {
    return Stream.of(calls(openClCalls, "OpenCL"), calls(cudaCalls, "CUDA"))
        .filter(part -> !part.isEmpty())
        .collect(joining(" and "));
  }

  @Override
  public boolean seesOpenCl() {
    return seesOpenCl;
  }

  @Override
  public void catchUp() {
    for (long startNs = System.nanoTime();
        postedUntilNs < startNs && System.nanoTime() - startNs < CATCH_UP_NS;
        LockSupport.parkNanos(GLANCE_NS)) {
      Mailbox.wake();
    }
  }

  @Override
  public void book(RecordSink sink) {
    sink.instances.postedUntilNs = postedUntilNs;
    sink.drop("the native door's reader was held up", Mailbox.takeDropped(Handler.OPENCL_WORK));
    // CUPTI reports a call's work all the same, as unattributed.
    sink.lose(
        Loss.Kind.UNRECORDED,
        "calls that came while the native door's reader was held up",
        Mailbox.takeDropped(Handler.CALL) + Mailbox.takeDropped(Handler.CUDA_WORK),
        null);
  }

  private static String calls(long count, String api) {
    return count == 0
        ? ""
        : String.format(Locale.ROOT, "%,d %s call%s", count, api, count == 1 ? "" : "s");
  }

  private void openOpenCl(boolean everyLoader) {
    if (tables == null) {
      List<Signature> hooks = new ArrayList<>();
      for (int id = 0; id < ClFunction.ALL.size(); id++) {
        ClFunction function = ClFunction.ALL.get(id);
        Signature shape = new Signature(id, function.slot(), function.arity());
        if (publish(function.name(), OpenClCalls.handlerOf(function.name()), shape)) {
          hooks.add(shape);
        }
      }
      DispatchTables linked = new DispatchTables(hooks, session.log);
      requireNonNull(session.openCl());
      tables = linked;
    }
    if (everyLoader) {
      tables.hookAll();
    } else {
      tables.hookDriver(LibraryListener.driver());
    }
    if (!seesOpenCl) {
      seesOpenCl = !tables.isEmpty();
      session.log.detail(seesOpenCl ? "the native door sees OpenCL" : "no OpenCL driver is loaded");
    }
  }

  private void openCuda() {
    String problem =
        session.cuda.listen((name, shape) -> publish(name, CudaCalls.handlerOf(name), shape));
    listens = problem == null;
    if (listens) {
      session.log.detail("the native door sees CUDA");
    } else {
      session.log.warn("the native door cannot see CUDA calls: " + problem);
    }
  }

  private boolean publish(String name, @Nullable Handler handler, Signature shape) {
    if (handler == null || !handler.outline(shape)) {
      return false;
    }
    byShape[shape.id] = new Hooked(new Intercepted(name, handler, Convention.ADDRESSES), shape);
    shape.publish(handler.stake());
    return true;
  }

  /** Tells whether there was anything. */
  private boolean drain() {
    long nowNs = System.nanoTime();
    if (inHand != null) {
      take(inHand);
    }
    boolean fresh = mailbox.collect();
    boolean any = false;
    for (; (inHand = mailbox.next()) != null; any = true) {
      take(inHand);
    }
    if (fresh) {
      postedUntilNs = nowNs;
      session.cuda.postedUntil(nowNs);
    }
    return any;
  }

  private void take(Message message) {
    int shape = message.shape();
    if (shape == Message.STACK) {
      // Its references can be taken only once.
      inHand = null;
      requireNonNull(stacks).learn(message);
    } else if (shape == Message.CONTEXT) {
      replay.setContext(message);
    } else {
      Hooked hooked = byShape[shape];
      // A hook that an earlier recording could not take out may see calls of an API that is shut.
      if (hooked != null) {
        replay.record(hooked.function, hooked.shape, message, pathOf(message));
      }
      openClCalls += shape < Signature.OPENCL_IDS ? 1 : 0;
      cudaCalls += shape < Signature.OPENCL_IDS ? 0 : 1;
    }
    inHand = null;
  }

  private int pathOf(Message message) {
    try {
      return stacks == null ? PathTable.NONE : stacks.pathOf(message, replay);
    } catch (RuntimeException | Error fault) {
      session.recorder.faults.costly = fault;
      return PathTable.NONE;
    }
  }
}
