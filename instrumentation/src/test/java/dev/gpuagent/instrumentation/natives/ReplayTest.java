package dev.gpuagent.instrumentation.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.GpuFunction;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.Ranges;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Symbols;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplayTest {
  private static final Input SIZE = Input.number(2);
  private static final Input REGION = Input.words(3, 2);
  private static final long THREAD = 7;

  private final Log log =
      new Log() {
        @Override
        public void warn(String message) {}

        @Override
        public void detail(String message) {}
      };
  private final Recorder recorder =
      new Recorder(
          new Budget(
              Budget.MIN_BYTES, size -> ByteBuffer.allocate(size).order(ByteOrder.nativeOrder())),
          SiteRules.DEFAULT,
          true,
          log);
  private final Symbols symbols = recorder.symbols;
  private final MissedCalls missed = new MissedCalls();
  private final Callers callers = new Callers(null, new QuickHash(log), 0);
  private final Replay replay =
      new Replay(
          new Session(recorder, new Ranges(() -> true), List.of(() -> "Toy"), null, log, ""),
          missed,
          callers);
  private final Copy copy = new Copy();
  private final int function =
      replay.add(new Intercepted("toyCopy", copy, Convention.ADDRESSES, 0), copy);

  @Test
  void aMessageBecomesTheRecordThatItsFunctionDescribes() {
    callers.learnName(name("worker", 42));
    replay.take(call(THREAD, 42).note(SIZE.key, 10).note(REGION.key, 3, 4).build());
    FlatRecord record = copy.posted.get(0);
    assertThat(symbols.names.get(record.call)).isEqualTo("toyCopy");
    assertThat(symbols.labels.get(record.threadName)).isEqualTo("worker");
    assertThat(List.of(record.thread, record.startNs, record.endNs, record.bytes, record.event))
        .containsExactly(THREAD, 100L, 130L, 10L + 3 * 4, 99L);
    assertThat(replay.callsOf(0)).isEqualTo(1);
  }

  @Test
  void aNameIsNeverTakenForAnotherThatHasItsSlot() {
    callers.learnName(name("first", 42));
    callers.learnName(name("second", 42 + (1L << 40)));
    replay.take(call(THREAD, 42).build());
    assertThat(symbols.labels.get(copy.posted.get(0).threadName)).isEqualTo(Text.OTHERS);
  }

  @Test
  void aRangeHoldsForItsOwnThreadUntilItIsTakenBack() {
    replay.setContext(context(symbols.ranges.idOf("train"), 5));
    replay.take(call(THREAD, 0).build());
    replay.take(call(THREAD + 1, 0).build());
    replay.setContext(context(0, 0));
    replay.take(call(THREAD, 0).build());
    assertThat(copy.posted)
        .extracting(
            record ->
                symbols.ranges.getOrNull(record.range) + " " + record.instance + " " + record.span)
        .containsExactly("train 5 -5", "null 0 0", "null 0 0");
  }

  @Test
  void sumsReachTheTotalsToTheNanosecond() {
    long count = 10;
    long timed = 7;
    replay.take(
        call(THREAD, 0)
            .note(SIZE.key, 8)
            .note(Message.SUMS, count, timed, 205, 1003, 1000, 9000, 0, 0)
            .build());
    List<Event> events = trace();
    assertThat(only(OperationTotals.class, events).mapToLong(OperationTotals::count).sum())
        .isEqualTo(timed);
    assertThat(only(OperationTotals.class, events).mapToLong(OperationTotals::durationNs).sum())
        .isEqualTo(1003);
    assertThat(only(OperationTotals.class, events).mapToLong(OperationTotals::bytes).sum())
        .isEqualTo(8 * timed);
    assertThat(untimed(events)).isEqualTo(count - timed);
    assertThat(only(Call.class, events)).as("on the timeline").isEmpty();
    assertThat(copy.posted).extracting(record -> record.startNs).containsExactly(100L);
    assertThat(replay.callsOf(0)).isEqualTo(count + 1);
  }

  @Test
  void callsThatWereOnlyCountedAreUntimedUnderTheirFunction() {
    replay.take(call(0, 0).note(Message.UNLISTED, 12).build());
    List<Event> events = trace();
    assertThat(untimed(events)).isEqualTo(12);
    assertThat(only(Loss.class, events))
        .extracting(loss -> loss.place().name())
        .containsOnly("toyCopy");
    assertThat(copy.posted).isEmpty();
  }

  @Test
  void aFaultCostsJustTheCallsOfItsMessage() {
    replay.take(
        call(THREAD, 0).note(SIZE.key, -1).note(Message.SUMS, 4, 0, 0, 0, 0, 0, 0, 0).build());
    replay.take(call(THREAD, 0).build());
    assertThat(missed.counts[Intercepted.workOf(0)]).isEqualTo(5);
    assertThat(missed.fault()).hasMessage("no such size");
    assertThat(copy.posted).hasSize(1);
  }

  private List<Event> trace() {
    List<Event> events = new ArrayList<>();
    recorder.lendHand();
    recorder.timeline.take(events::add);
    recorder.timeline.takeRest(events::add);
    return events;
  }

  private static long untimed(List<Event> events) {
    return only(Loss.class, events)
        .filter(loss -> loss.kind() == Loss.Kind.UNTIMED)
        .mapToLong(Loss::count)
        .sum();
  }

  private static <T> Stream<T> only(Class<T> type, List<Event> events) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }

  private Words call(long thread, long nameHash) {
    return new Words(function, 100, 130, 99, thread, nameHash, 0, 0);
  }

  private static Message context(long range, int instance) {
    return new Words(Message.CONTEXT, -instance, instance, range, THREAD, 0, 0, 0).build();
  }

  private static Message name(String name, long hash) {
    ByteBuffer text = ByteBuffer.allocate(16).order(ByteOrder.nativeOrder());
    text.asCharBuffer().put(name);
    return new Words(
            Message.NAME, 0, 0, 0, THREAD, hash, 0, name.length(), text.getLong(0), text.getLong(8))
        .build();
  }

  /** A message as message.h lays it out. */
  private static final class Words {
    private final LongBuffer words = LongBuffer.allocate(64);

    Words(int function, long... header) {
      words.put((long) function << 32).put(header);
    }

    Words note(int key, long... values) {
      words.put(8L * values.length << 32 | (key & 0xFFFF_FFFFL)).put(values);
      return this;
    }

    Message build() {
      return new Message(words.put(0, words.get(0) | 8L * words.position()));
    }
  }

  private final class Copy extends GpuFunction {
    final List<FlatRecord> posted = new ArrayList<>();
    private final Device device =
        symbols.add(new Device(0, "Toy", "Acme", null, null, null, Map.of()));

    Copy() {
      super(CallKind.COPY, List.of(SIZE, REGION));
    }

    @Override
    public void replay(GpuCall call, int status) {
      if (call.read(SIZE) < 0) {
        throw new IllegalStateException("no such size");
      }
      call.record.device = device.id();
      call.record.queue = symbols.queues.idOf(new DeviceQueue(device, "Toy", "queue"));
      call.record.bytes = call.read(SIZE) + call.read(REGION, 0) * call.read(REGION, 1);
    }

    @Override
    public void post(GpuCall call, long handle) {
      call.record.event = handle;
      posted.add(call.record.copy());
    }

    @Override
    public boolean causesWork() {
      return true;
    }

    @Override
    public int[] hookDetails() {
      return new int[0];
    }

    @Override
    public Exit enter(Invocation call) {
      return this;
    }

    @Override
    public Object exit(Invocation call, Object result) {
      return result;
    }
  }
}
