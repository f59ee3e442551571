package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.backends.cuda.Activities.Run;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OpenInstance;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;

/** A recorder without a thread, and a timer whose CUPTI gives what the test puts in. */
final class FakeCupti implements CuptiSource {
  static final UUID H200 = UUID.fromString("03d9b97d-57e1-956e-f628-d975becf82f1");

  final List<String> said = new ArrayList<>();
  final Captures captures = new Captures();
  final Recorder recorder;
  final CuptiTimer timer;
  final CudaMemory memory;
  final MemoryChanges changes;
  final List<Long> gone = new ArrayList<>();
  long dropped;
  boolean takenOver;
  int pings;

  private final Queue<Activities> buffers = new ArrayDeque<>();
  private final List<String> names = new ArrayList<>();
  private final CuptiBuffer buffer = new CuptiBuffer(address -> names.get((int) address - 1));
  private long requested;

  FakeCupti(long bytes) {
    Log log =
        new Log() {
          @Override
          public void warn(String message) {
            said.add(message);
          }

          @Override
          public void detail(String message) {}
        };
    Budget budget =
        new Budget(bytes, size -> ByteBuffer.allocate(size).order(ByteOrder.nativeOrder()));
    recorder = new Recorder(budget, SiteRules.DEFAULT, true, log);
    Device device =
        recorder.symbols.add(new Device(0, "H200", "NVIDIA", null, H200, null, Map.of()));
    memory = new CudaMemory(recorder.memory);
    changes = new MemoryChanges(memory, List.of(device), gone::contains);
    timer =
        new CuptiTimer(
            this,
            System.nanoTime(),
            0,
            List.of(device),
            recorder,
            captures,
            changes,
            new CuptiTimer.Listener(used -> {}, said::add, log));
    recorder.add(0, timer);
  }

  /** A call through a binding, which has pushed that id. */
  FlatRecord call(int line, CallKind kind, long id) {
    FlatRecord call = new FlatRecord();
    Frame frame = new Frame("com.acme.App.run", "App.java", line, Frame.Origin.APPLICATION);
    call.path = recorder.symbols.paths.idOf(new CallPath(List.of(frame)));
    call.threadName = recorder.symbols.labels.idOf("main");
    call.call = recorder.symbols.names.idOf("call");
    call.callKind = kind;
    call.kind = kind.operation();
    call.startNs = call.endNs = System.nanoTime();
    call.awaitsWork = true;
    call.event = id;
    return call;
  }

  /** It stays CUPTI's until it is given back. */
  Activities request() {
    Activities buffer = new Activities();
    buffer.sequence = requested++;
    return buffer;
  }

  void giveBack(Activities buffer) {
    buffers.add(buffer);
  }

  void endInInstance(FlatRecord call) {
    OpenInstance instance = recorder.sink.instances.open("step", "1", call.startNs, null);
    call.instance = instance.number;
    timer.end(call);
    instance.release();
  }

  void giveKernel(Activities buffer, int id) {
    buffer.links.add(new Link(id, id));
    buffer.runs.add(kernel(id));
    giveBack(buffer);
  }

  static Run kernel(int correlation) {
    long nowNs = System.nanoTime();
    return new Run(correlation, nowNs - 5, nowNs, "add");
  }

  /** Ends the recording, and gives all that its trace would have. */
  List<Event> close() {
    recorder.start(() -> {}, stop -> {});
    recorder.stop(true, 0);
    while (recorder.ending() == null) {
      OwnThreads.pause(1_000_000);
    }
    List<Event> events = new ArrayList<>();
    for (boolean more = true; more; ) {
      more = recorder.timeline.take(events::add);
    }
    recorder.timeline.takeRest(events::add);
    return events;
  }

  @Override
  public long requested() {
    return requested;
  }

  @Override
  public void flush(boolean forced) {}

  @Override
  public CuptiBuffer buffer() {
    return buffer;
  }

  @Override
  public boolean next() {
    Activities oldest = buffers.peek();
    if (oldest != null) {
      oldest.moveTo(buffer, names);
      if (oldest.isEmpty()) {
        buffers.remove();
      }
    }
    return oldest != null;
  }

  @Override
  public boolean isCrowded() {
    return false;
  }

  @Override
  public long takeDropped() {
    long taken = dropped;
    dropped = 0;
    return taken;
  }

  @Override
  public long takeDiscarded() {
    return 0;
  }

  @Override
  public long timestamp() {
    return System.nanoTime();
  }

  @Override
  public boolean isTakenOver() {
    pings++;
    return takenOver;
  }

  @Override
  public void disable() {}
}
