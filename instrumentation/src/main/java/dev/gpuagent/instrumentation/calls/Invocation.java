package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.PathTable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One intercepted call, from before its native part until after it. Its thread uses it again for
 * each call at the same depth.
 */
public final class Invocation extends GpuCall implements UnaryOperator<@Nullable Object> {
  private static final int OWNER = Bridge.MAX_ARGUMENTS + 1;
  private static final int ATTEMPTS = 3;

  public final ThreadState thread;

  /** For the handler: what it needs after the native call. */
  public @Nullable Object carried;

  /** For the handler: what the back end must do directly after the native call. */
  public @Nullable Runnable afterwards;

  /**
   * For the handler: what must follow the call for the program's sake, and gives the result that it
   * is to see. It precedes the recording, and is tried again if it throws.
   */
  public Handler.@Nullable Exit restore;

  final @Nullable Invocation outer;
  @Nullable Invocation inner;
  Handler.@Nullable Exit exit;
  int path;

  private final @Nullable Object[] slots = new Object[OWNER + 1];
  private final long[] numbers = new long[Bridge.ENTERED + 1];
  private final Arguments arguments = new Arguments(slots, numbers);
  private @Nullable Session session;
  private @Nullable Ranges ranges;
  private @Nullable Intercepted function;
  private @Nullable Object scratch;
  private int claims;
  private boolean recorded;
  private boolean restored;
  private @Nullable Object seen;

  Invocation(ThreadState thread, @Nullable Invocation outer) {
    this.thread = thread;
    this.outer = outer;

    slots[0] = numbers;
    slots[OWNER] = this;
  }

  static Invocation of(Object[] slots) {
    return (Invocation) slots[OWNER];
  }

  @Override
  public Session session() {
    return requireNonNull(session);
  }

  public Ranges ranges() {
    return session != null ? session.ranges : requireNonNull(ranges);
  }

  boolean hasSession() {
    return session != null;
  }

  public String name() {
    return function().name();
  }

  public Arguments arguments() {
    return arguments;
  }

  /** For the handler: an object that later calls use again, so that they make no garbage. */
  public <T> T scratch(Class<T> type, Supplier<T> maker) {
    if (!type.isInstance(scratch)) {
      scratch = maker.get();
    }
    return type.cast(requireNonNull(scratch));
  }

  /** Whether a call that the same kind of handler took is open further out on this thread. */
  public boolean isWithin(Class<? extends Handler> handler) {
    for (Invocation open = outer; open != null; open = open.outer) {
      if (handler.isInstance(open.function().handler())) {
        return true;
      }
    }
    return false;
  }

  /** Starts the call's {@link #record}, which the handler must post. */
  public FlatRecord record(CallKind kind) {
    startRecord(function(), kind, path);
    JavaThread caller = thread.knownIdentity();
    OpenRange range = thread.innermostRange();
    noteCaller(
        caller.id(),
        caller.name(),
        thread.rangePath(session()),
        range == null ? 0 : range.instanceNumber(session().recorder.sink.instances),
        thread.span,
        thread.task());
    record.startNs = thread.now();
    recorded = true;
    return record;
  }

  @Override
  public boolean has(Input input) {
    return input.isIn(this);
  }

  @Override
  public long read(Input input, int word) {
    return input.read(this, word);
  }

  @Override
  public byte[] bytes(Input input) {
    return input.bytes(this);
  }

  @Override
  public long keyOf(Input input) {
    return input.valueIn(this);
  }

  /** The handle that the native call has returned; 0 if it failed. */
  long returned() {
    return arguments.handleOf(seen);
  }

  /**
   * Takes the result, or what was thrown, and gives the result that the program is to see. It never
   * throws.
   */
  @Override
  @SuppressWarnings("removal")
  public @Nullable Object apply(@Nullable Object result) {
    seen = result;
    try {
      // A fault here must not keep the program from its result.
      for (int attempt = 1; claims != 0; attempt++) {
        try {
          Mailbox.claim(outer == null ? 0 : outer.claims);
          claims = 0;
        } catch (RuntimeException | Error fault) {
          if (attempt == ATTEMPTS) {
            claims = 0;
            synchronized (thread.missed.counts) {
              thread.missed.fault[0] = fault;
            }
          }
        }
      }
      if (numbers[Bridge.ENTERED] != 0) {
        for (int attempt = 1; !restored; attempt++) {
          try {
            seen = restore == null ? result : restore.exit(this, result);
            restored = true;
          } catch (RuntimeException | Error fault) {
            if (attempt == ATTEMPTS) {
              throw fault;
            }
          }
        }
        if (System.getSecurityManager() == null) {
          finish();
        } else {
          OwnThreads.privileged(this::finish);
        }
      }
    } catch (Throwable fault) {
      MissedCalls missed = thread.missed;
      synchronized (missed.counts) {
        boolean mayHaveWork = recorded && record.error == 0;
        missed
                .counts[
                mayHaveWork
                    ? (int) numbers[Bridge.FUNCTION] & Bridge.STAKE_MASK
                    : Intercepted.CALL] +=
            recorded && record.counted ? 0 : 1;
        missed.fault[0] = fault;
      }
    }
    // Nothing may keep the program's objects, or a recording that has ended, alive.
    Object outcome = seen;
    thread.open = outer;
    session = null;
    exit = null;
    restore = null;
    carried = null;
    afterwards = null;
    seen = null;
    try {
      arguments.release();
    } catch (Throwable leftToTheNextCall) {
      return outcome;
    }
    return outcome;
  }

  private boolean finish() {
    if (recorded) {
      record.endNs = thread.now();
      fail(seen instanceof Throwable ? seen.getClass().getName() : null);
    }
    seen = exit == null ? seen : exit.exit(this, seen);
    return true;
  }

  /** Tells functions apart. */
  int index() {
    return (int) numbers[Bridge.FUNCTION] >> Bridge.STAKE_BITS;
  }

  Intercepted function() {
    return requireNonNull(function);
  }

  @Nullable Object[] open(Session current, Intercepted called) {
    session = current;
    function = called;
    arguments.begin(called.convention() == Convention.ADDRESSES);
    return slots;
  }

  /** For a call of a source of ranges. */
  @Nullable Object[] open(Ranges current, Intercepted called) {
    session = null;
    ranges = current;
    function = called;
    arguments.begin(false);
    return slots;
  }

  /** Keeps the hooks from recording the call too. */
  void claim() {
    int own = function().handler().hidesFromHooks(exit != null) ? function().claim() : 0;
    claims = own | (outer == null ? 0 : outer.claims);
    if (claims != 0) {
      Mailbox.claim(claims);
    }
  }

  void begin() {
    thread.open = this;
    arguments.undo();
    recorded = restored = false;
    exit = restore = null;
    carried = null;
    path = PathTable.NONE;
  }
}
