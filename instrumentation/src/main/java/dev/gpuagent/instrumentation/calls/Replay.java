package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.natives.Message;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.Task;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Symbols;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts the calls that the native door has seen through their handlers. For one thread. */
public final class Replay {
  private static final int CACHED_THREADS = 256;

  private final Session session;
  private final MissedCalls missed;
  private final Invocation call;
  private final @Nullable Caller[] callers = new Caller[CACHED_THREADS];
  private final Map<Long, Context> contexts = new HashMap<>();
  private @Nullable MessageArguments arguments;
  private @Nullable Caller caller;
  private @Nullable Context context;

  private record Caller(long nameHash, String name, @Nullable Task task) {}

  private record Context(@Nullable String range, int instance, @Nullable String kernelClass) {}

  public Replay(Session session, MissedCalls missed) {
    this.session = session;
    this.missed = missed;
    call = new Invocation(new ThreadState(missed), null);
  }

  /** Takes what {@link ThreadContexts} has posted. */
  public void setContext(Message message) {
    Symbols symbols = session.recorder.symbols;
    if (message.result() == 0 && message.handle() == 0) {
      contexts.remove(message.thread());
    } else {
      contexts.put(
          message.thread(),
          new Context(
              symbols.ranges.get(message.result()),
              (int) (message.handle() >> Integer.SIZE),
              symbols.names.getOrNull((int) message.handle())));
    }
  }

  public String threadName(Message message) {
    return callerOf(message).name;
  }

  /** It must always be the same message object. A fault costs that call, and is counted. */
  public void record(Intercepted function, Signature shape, Message message, int path) {
    int stake = function.stake();
    call.record.counted = false;
    try {
      MessageArguments told = arguments != null ? arguments : new MessageArguments(message);
      arguments = told;
      told.expect(shape.arity);
      caller = callerOf(message);
      context = contexts.isEmpty() ? null : contexts.get(message.thread());
      call.openForReplay(session, function, told, this, path);
      function.handler().replay(call, resultOf(shape, message));
    } catch (RuntimeException | Error fault) {
      synchronized (missed.counts) {
        missed.counts[stake] += call.record.counted ? 0 : 1;
        missed.fault[0] = fault;
      }
    }
  }

  /** Notes who made the call, and when. */
  void describe(FlatRecord record, Symbols symbols) {
    Message message = requireNonNull(arguments).message();
    record.startNs = message.startNs();
    record.endNs = message.endNs();
    record.thread = message.thread();
    record.instance = context == null ? 0 : context.instance;
    ThreadState.describe(
        record,
        symbols,
        requireNonNull(caller).name,
        context == null ? null : context.range,
        caller.task);
  }

  @Nullable String kernelClass() {
    return context == null ? null : context.kernelClass;
  }

  private Caller callerOf(Message message) {
    int slot = (int) (message.thread() % CACHED_THREADS);
    long hash = message.hash(Message.THREAD_NAME);
    Caller known = callers[slot];
    if (known == null || known.nameHash != hash) {
      String name =
          ThreadState.shownName(
              ByteBuffer.wrap(message.bytes(Message.THREAD_NAME))
                  .order(ByteOrder.nativeOrder())
                  .asCharBuffer()
                  .toString());
      known = new Caller(hash, name, SparkTasks.namedBy(name));
      callers[slot] = known;
    }
    return known;
  }

  private static @Nullable Object resultOf(Signature shape, Message message) {
    return switch (shape.result) {
      case STATUS -> (Object) (int) message.result();
      case HANDLE -> (Object) message.result();
      case NOTHING -> null;
    };
  }
}
