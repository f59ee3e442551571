package dev.gpuagent.instrumentation.natives;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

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
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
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
  private volatile long postedUntilNs = System.nanoTime();

  /**
   * A call's message stays here until it is recorded or counted, so that a fault cannot lose it.
   */
  private @Nullable Message inHand;

  private final long[] callsByApi;

  private record Hooked(Intercepted function, Signature shape) {}

  public NativeInterception(
      Session session, MissedCalls missed, QuickHash quick, int mailboxBytes) {
    this.session = session;
    callsByApi = new long[session.backends.size()];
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
        Mailbox.claim(Mailbox.ALL_APIS | Mailbox.OWN_THREAD);
        mailbox.open();
        session.nativeDoor = this;
        session.contexts.startPosting();
      }
      for (int i = 0; i < session.backends.size(); i++) {
        int api = i;
        session
            .backends
            .get(api)
            .hook(wanted, (name, handler, shape) -> publish(api, name, handler, shape));
      }
    } finally {
      session.endSetUp();
    }
  }

  /** Posts the calls that have come, and then rests. */
  public void read() {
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
      try {
        drain();
      } finally {
        postedUntilNs = Long.MAX_VALUE;
        session.backends.forEach(backend -> backend.unhook(exiting));
      }
    }
  }

  /** What it has seen, as a count of calls for each API. Empty if nothing. */
  public String seen() {
    return IntStream.range(0, callsByApi.length)
        .mapToObj(api -> calls(callsByApi[api], session.backends.get(api).name()))
        .filter(part -> !part.isEmpty())
        .collect(joining(" and "));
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
    long calls = Mailbox.takeDropped(Intercepted.CALL);
    for (int api = 0; api < session.backends.size(); api++) {
      long withWork = Mailbox.takeDropped(Intercepted.workOf(api));
      if (session.backends.get(api).losesWorkOfMissedCalls()) {
        sink.drop("the native door's reader was held up", withWork);
      } else {
        calls += withWork;
      }
    }
    sink.lose(
        Loss.Kind.UNRECORDED,
        "calls that came while the native door's reader was held up",
        calls,
        null);
  }

  private static String calls(long count, String api) {
    return count == 0
        ? ""
        : String.format(Locale.ROOT, "%,d %s call%s", count, api, count == 1 ? "" : "s");
  }

  private boolean publish(int api, String name, @Nullable Handler handler, Signature shape) {
    if (handler == null || !handler.outline(shape)) {
      return false;
    }
    Intercepted function = new Intercepted(name, handler, Convention.ADDRESSES, api);
    byShape[shape.id] = new Hooked(function, shape);
    shape.publish(function.stake());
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
      session.backends.forEach(backend -> backend.postedUntil(nowNs));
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
        callsByApi[hooked.function.api()]++;
      }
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
