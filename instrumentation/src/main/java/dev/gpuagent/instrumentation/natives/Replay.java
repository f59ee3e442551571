package dev.gpuagent.instrumentation.natives;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.GpuFunction;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.calls.ThreadContexts;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.PathTable;
import dev.gpuagent.recorder.Symbols;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the hooks' messages into records, as their functions describe. For one thread. */
final class Replay extends GpuCall {
  private static final Context NO_CONTEXT = new Context(null, 0, 0, null);

  // The words of struct sums.
  private static final int COUNT = 0;
  private static final int TIMED = 1;
  private static final int HOST_NS = 2;
  private static final int DEVICE_NS = 3;
  private static final int FIRST_NS = 4;
  private static final int LAST_NS = 5;
  private static final int HAS_OTHER_THREADS = 6;

  private final Session session;
  private final MissedCalls missed;
  private final Callers callers;
  private final List<Hooked> functions = new ArrayList<>();
  private final Map<Long, Context> contexts = new HashMap<>();
  private final long[] callsByApi;
  private Message message = new Message(LongBuffer.allocate(0));
  private Context context = NO_CONTEXT;

  /** Of the calls that the message stands for. */
  private long unposted;

  private record Hooked(Intercepted intercepted, GpuFunction function) {}

  private record Context(
      @Nullable String range, int instance, long span, @Nullable String kernelClass) {}

  Replay(Session session, MissedCalls missed, Callers callers) {
    this.session = session;
    this.missed = missed;
    this.callers = callers;
    callsByApi = new long[session.backends.size()];
  }

  /** Gives the number under which the function's calls are to come. */
  int add(Intercepted intercepted, GpuFunction function) {
    functions.add(new Hooked(intercepted, function));
    return functions.size() - 1;
  }

  long callsOf(int api) {
    return callsByApi[api];
  }

  /** Takes what {@link ThreadContexts} has posted. */
  void setContext(Message posted) {
    Symbols symbols = session.recorder.symbols;
    if (posted.handle() == 0 && posted.endNs() == 0) {
      contexts.remove(posted.thread());
    } else {
      contexts.put(
          posted.thread(),
          new Context(
              symbols.ranges.getOrNull(posted.handle()),
              (int) posted.endNs(),
              posted.startNs(),
              symbols.names.getOrNull((int) (posted.endNs() >> Integer.SIZE))));
    }
  }

  /**
   * A fault costs the calls that the message stands for, which are counted. If it throws, it has
   * done nothing.
   */
  void take(Message call) {
    Hooked hooked = functions.get(call.function());
    long unlisted = call.word(Message.UNLISTED, 0);
    unposted = unlisted > 0 ? unlisted : 1 + call.word(Message.SUMS, COUNT);
    int stake = hooked.intercepted.stake();
    callsByApi[hooked.intercepted.api()] += unposted;
    message = call;
    record.counted = false;
    try {
      begin(hooked);
      if (unlisted > 0) {
        loseTimeOf(unlisted, hooked);
        return;
      }
      hooked.function.replay(this, call.status());
      if (unposted > 1) {
        postSums(hooked);
      }
      if (hooked.function.kind != null) {
        hooked.function.post(this, call.handle());
      }
    } catch (RuntimeException | Error fault) {
      synchronized (missed.counts) {
        missed.counts[stake] += unposted - (record.counted ? 1 : 0);
        missed.fault[0] = fault;
      }
    }
  }

  @Override
  public Session session() {
    return session;
  }

  @Override
  public boolean has(Input input) {
    return message.has(input.key);
  }

  @Override
  public long read(Input input, int word) {
    return message.word(input.key, word);
  }

  @Override
  public byte[] bytes(Input input) {
    return message.bytes(input.key);
  }

  @Override
  public long keyOf(Input input) {
    return message.hash(input.key);
  }

  @Override
  public @Nullable String kernelClass() {
    return context.kernelClass;
  }

  private void begin(Hooked hooked) {
    context =
        contexts.isEmpty()
            ? NO_CONTEXT
            : contexts.getOrDefault(callers.ownerOf(message), NO_CONTEXT);
    startRecord(
        hooked.intercepted, requireNonNullElse(hooked.function.kind, CallKind.OTHER), path());
    note(callers.of(message));
    if (message.has(Message.LIBRARY)) {
      callers.tell(session.nativeThreads, message);
    }
    record.startNs = message.startNs();
    record.endNs = message.endNs();
  }

  private void note(Callers.Caller caller) {
    noteCaller(
        message.thread(),
        caller.name,
        session.nativeRanges.within(context.range, message),
        context.instance,
        context.span,
        callers.taskOf(message, caller));
  }

  private int path() {
    try {
      return callers.pathOf(message);
    } catch (RuntimeException | Error fault) {
      session.recorder.faults.costly = fault;
      return PathTable.NONE;
    }
  }

  /** The alike calls that a hook has added up. Each gets an equal share of their times. */
  private void postSums(Hooked hooked) {
    long count = message.word(Message.SUMS, COUNT);
    long timed = message.word(Message.SUMS, TIMED);
    long firstNs = message.word(Message.SUMS, FIRST_NS);
    note(
        message.word(Message.SUMS, HAS_OTHER_THREADS) != 0 ? callers.unknown : callers.of(message));
    for (long i = 0; i < count; i++, unposted--) {
      FlatRecord one = record.copy();
      one.summed = true;
      one.startNs = firstNs + (message.word(Message.SUMS, LAST_NS) - firstNs) / count * i;
      one.endNs = one.startNs + share(HOST_NS, i, count);
      if (i < timed) {
        one.time(one.endNs, share(DEVICE_NS, i, timed));
      }
      session.recorder.post(one);
    }
    note(callers.of(message));
    if (hooked.function.causesWork() && record.error == 0) {
      session.recorder.losses.add(
          Loss.Kind.UNTIMED, NativeInterception.HELD_UP, count - timed, record.copy());
    }
  }

  private long share(int sum, long index, long parts) {
    long total = message.word(Message.SUMS, sum);
    return total / parts + (index < total % parts ? 1 : 0);
  }

  private void loseTimeOf(long calls, Hooked hooked) {
    if (hooked.function.causesWork()) {
      session.recorder.losses.add(Loss.Kind.UNTIMED, NativeInterception.HELD_UP, calls, record);
    } else {
      session.recorder.losses.add(Loss.Kind.UNRECORDED, NativeInterception.UNRECORDED, calls);
    }
  }
}
