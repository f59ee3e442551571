package dev.gpuagent.instrumentation.natives;

import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.PollInterval;
import java.util.Arrays;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/**
 * The hooks of one recording. One thread puts them in, reads their messages, and takes them out.
 */
public final class NativeInterception {
  /** Why work that a hook has seen has no time. */
  public static final String HELD_UP =
      "the agent was held up, and the option memory= had no more room for work";

  static final String UNRECORDED = "calls that came while the agent was held up";

  private static final long PAUSE_NS = 50_000_000;
  private static final long LAST_CALLS_WAIT_NS = 100_000_000;
  private static final long CATCH_UP_NS = 2_000_000_000;
  private static final long GLANCE_NS = 200_000;

  private final Session session;
  private final Mailbox mailbox;
  private final Callers callers;
  private final Replay replay;
  private final long[] dropped;
  private volatile long readUntilNs = System.nanoTime();

  public NativeInterception(
      Session session, MissedCalls missed, QuickHash quick, int mailboxBytes) {
    this.session = session;
    callers = new Callers(session.paths, quick, mailboxBytes);
    if (!OwnLibrary.exists() || !callers.start()) {
      throw new IllegalStateException("this JVM's threads are not laid out as expected");
    }
    dropped = new long[session.backends.size() + 1];
    mailbox = new Mailbox(mailboxBytes);
    replay = new Replay(session, missed, callers);
  }

  /** Takes what {@link LibraryListener} has asked for. */
  public void open(int wanted) {
    session.recorder.interval.noteActivity();
    session.beginSetUp();
    try {
      if (session.catchUp == null) {
        Mailbox.claim(Mailbox.ALL_APIS | Mailbox.OWN_THREAD);
        mailbox.open();
        session.recorder.postedUntil(System.nanoTime());
        session.recorder.interval.afterQuiet = Mailbox::wake;
        session.catchUp = this::catchUp;
        session.contexts.startPosting(session.recorder.sink);
      }
      session.nativeRanges.open(wanted);
      for (Backend backend : session.backends) {
        backend.hook(
            wanted,
            (name, function, signature) -> {
              Intercepted hooked =
                  new Intercepted(
                      name, function, Convention.ADDRESSES, session.backends.indexOf(backend));
              mailbox.publish(replay.add(hooked, function), hooked, function, signature);
            });
      }
    } finally {
      session.endSetUp();
    }
  }

  /** Posts the calls that have come, and then rests. */
  public void read() {
    callers.followQuickHash();
    PollInterval interval = session.recorder.interval;
    if (drain()) {
      interval.noteActivity();
    }
    boolean quiet = interval.isQuiet();
    Mailbox.rest(quiet ? PollInterval.RESTING_NS : PAUSE_NS, quiet);
  }

  /** The hooks only pass calls on from now on. Unless the JVM exits, they are taken out too. */
  public void close(boolean exiting) {
    if (!mailbox.isOpen()) {
      return;
    }
    session.contexts.stopPosting();
    try {
      for (long startNs = System.nanoTime();
          Mailbox.shut() > 0 && System.nanoTime() - startNs < LAST_CALLS_WAIT_NS;
          OwnThreads.pause(GLANCE_NS)) {
        drain();
      }
      drain();
    } finally {
      mailbox.close();
      try {
        drain();
      } finally {
        readUntilNs = Long.MAX_VALUE;
        session.recorder.postedUntil(Long.MAX_VALUE);
        session.backends.forEach(backend -> backend.unhook(exiting));
      }
    }
  }

  /** What it has seen, as a count of calls for each API. Empty if nothing. */
  public String seen() {
    StringJoiner parts = new StringJoiner(" and ");
    for (int api = 0; api < session.backends.size(); api++) {
      long calls = replay.callsOf(api);
      if (calls > 0) {
        parts.add(
            String.format(
                Locale.ROOT,
                "%,d %s call%s",
                calls,
                session.backends.get(api).name(),
                calls == 1 ? "" : "s"));
      }
    }
    return parts.toString();
  }

  private void catchUp() {
    for (long startNs = System.nanoTime();
        readUntilNs < startNs && System.nanoTime() - startNs < CATCH_UP_NS;
        LockSupport.parkNanos(GLANCE_NS)) {
      Mailbox.wake();
    }
  }

  /** Tells whether there was anything. */
  private boolean drain() {
    long nowNs = System.nanoTime();
    long sentUntilNs = Mailbox.sentUntilNs();
    boolean fresh = mailbox.collect();
    boolean any = false;
    for (Message message; (message = mailbox.next()) != null; any = true) {
      take(message);
    }
    Arrays.setAll(dropped, stake -> dropped[stake] + Mailbox.takeDropped(stake));
    MissedCalls.report(dropped, session, HELD_UP, UNRECORDED);
    session.nativeRanges.reportLeftOut(session.recorder.losses);
    if (fresh) {
      readUntilNs = nowNs;
      session.recorder.postedUntil(sentUntilNs);
      session.backends.forEach(backend -> backend.postedUntil(sentUntilNs));
    }
    return any;
  }

  /** A message stays in hand until it is recorded or counted, so that a fault cannot lose it. */
  private void take(Message message) {
    switch (message.function()) {
      case Message.STACK -> {
        // Its references can be taken only once.
        mailbox.offset = 0;
        callers.learnStack(message);
      }
      case Message.NAME -> callers.learnName(message);
      case Message.CONTEXT -> replay.setContext(message);
      case Message.RANGE -> {
        // A fault must not leave it in hand, as nothing counts it.
        mailbox.offset = 0;
        session.recorder.post(
            FlatRecord.of(
                NativeRanges.spanOf(message, callers.of(message).name), session.recorder.symbols));
      }
      default -> replay.take(message);
    }
    mailbox.offset = 0;
  }
}
