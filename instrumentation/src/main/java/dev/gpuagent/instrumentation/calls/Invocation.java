package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.PathTable;
import dev.gpuagent.recorder.Symbols;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One intercepted call, from before its native part until after it. Its thread uses it again for
 * each call at the same depth.
 */
public final class Invocation implements UnaryOperator<@Nullable Object> {
  private static final int OWNER = Bridge.MAX_ARGUMENTS + 1;
  private static final int ATTEMPTS = 3;

  public final ThreadState thread;
  public final FlatRecord record = new FlatRecord();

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
  private final Arguments objects;
  private final Arguments addresses;
  private Arguments arguments;
  private @Nullable Session session;
  private @Nullable Intercepted function;
  private @Nullable Replay replay;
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
    objects = new ObjectArguments(slots, numbers);
    addresses = new AddressArguments(slots, numbers);
    arguments = objects;
  }

  static Invocation of(Object[] slots) {
    return (Invocation) slots[OWNER];
  }

  public Session session() {
    return requireNonNull(session);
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
    Symbols symbols = session().recorder.symbols;
    record.clear();
    record.path = path;
    record.call = symbols.names.idOf(function().name());
    record.callKind = kind;
    // Until more is known, its work goes by the call's name.
    record.name = record.call;
    record.kind = kind.operation();
    if (replay != null) {
      replay.describe(record, symbols);
    } else {
      thread.describe(record, symbols);
      record.startNs = thread.now();
    }
    recorded = true;
    return record;
  }

  /** The class of the Aparapi kernel that the thread is running, or has run last. */
  public @Nullable String kernelClass() {
    return replay == null ? null : replay.kernelClass();
  }

  public int nameId(String name) {
    return session().recorder.symbols.names.idOf(name);
  }

  /** Notes how the call failed, unless that is null or it has failed already. */
  public void fail(@Nullable String error) {
    if (error != null && record.error == 0) {
      record.error = nameId(error);
    }
  }

  /** Posts a call that has no device work to wait for. */
  public void post() {
    session().recorder.post(record);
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
      if (claims != 0) {
        claims = 0;
        Mailbox.claim(outer == null ? 0 : outer.claims);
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
    arguments = called.convention() == Convention.ADDRESSES ? addresses : objects;
    arguments.begin();
    return slots;
  }

  void openForReplay(
      Session current, Intercepted called, Arguments told, Replay origin, int pathId) {
    session = current;
    function = called;
    arguments = told;
    replay = origin;
    path = pathId;
  }

  /** Keeps the native door from recording the call too. */
  void claim() {
    claims = function().handler().claims(exit != null) | (outer == null ? 0 : outer.claims);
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
