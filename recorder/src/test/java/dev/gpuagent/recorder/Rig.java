package dev.gpuagent.recorder;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Work;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A recorder without a thread, whose work the test does. */
final class Rig {
  final List<String> warnings = new ArrayList<>();
  final Recorder recorder;
  final DeviceQueue queue;

  Rig(long bytes, boolean keepsTimeline) {
    Log log =
        new Log() {
          @Override
          public void warn(String message) {
            warnings.add(message);
          }

          @Override
          public void detail(String message) {}
        };
    recorder =
        new Recorder(
            new Budget(bytes, size -> ByteBuffer.allocate(size).order(ByteOrder.nativeOrder())),
            SiteRules.DEFAULT,
            keepsTimeline,
            log);
    Device device = recorder.symbols.add(new Device(0, "GPU", "Acme", null, null, null, Map.of()));
    queue = new DeviceQueue(device, "OPENCL", "queue 1");
  }

  /** Its call site is the line, and it is reached through the caller's line. */
  static CallPath path(int line, int callerLine) {
    return new CallPath(
        List.of(
            frame(line),
            frame(callerLine % 50),
            frame(callerLine / 50 % 50),
            frame(callerLine / 2500)));
  }

  static Frame frame(int line) {
    return new Frame("com.acme.App.run", "App.java", line, Frame.Origin.APPLICATION);
  }

  FlatRecord launch(CallPath path, String kernel, long startNs, long durationNs) {
    Symbols symbols = recorder.symbols;
    FlatRecord record = new FlatRecord();
    record.path = symbols.paths.idOf(path);
    record.call = symbols.names.idOf("launch");
    record.threadName = symbols.labels.idOf("main");
    record.startNs = startNs - 10;
    record.endNs = startNs - 3;
    symbols.setWork(record, Work.of(OperationKind.KERNEL, kernel, 8), List.of());
    record.device = queue.device().id();
    record.queue = symbols.queues.idOf(queue);
    record.time(startNs, durationNs);
    return record;
  }

  void work() {
    for (int i = 0; i < 100; i++) {
      recorder.lendHand();
    }
  }

  List<Event> summary() {
    List<Event> events = new ArrayList<>();
    work();
    recorder.summary.take(events::add);
    return events;
  }

  List<Event> trace() {
    List<Event> events = new ArrayList<>();
    work();
    for (boolean more = true; more; ) {
      more = recorder.timeline.take(events::add);
    }
    recorder.timeline.takeRest(events::add);
    return events;
  }

  static <T> Stream<T> only(Class<T> type, List<Event> events) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }

  /** Count, nanoseconds and bytes, whether of calls or of totals. */
  static List<Long> sums(List<Event> events) {
    List<Operation> each =
        only(Call.class, events).flatMap(call -> call.operations().stream()).toList();
    return List.of(
        each.size() + only(OperationTotals.class, events).mapToLong(OperationTotals::count).sum(),
        each.stream().mapToLong(Operation::durationNs).sum()
            + only(OperationTotals.class, events).mapToLong(OperationTotals::durationNs).sum(),
        each.stream().mapToLong(one -> one.work().bytes()).sum()
            + only(OperationTotals.class, events).mapToLong(OperationTotals::bytes).sum());
  }
}
