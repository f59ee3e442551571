package dev.gpuagent.analysis.fold;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Events;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes the oldest parts of a recording in order, of which the first may be folded already, and
 * gives the events of one part with the same figures and no timeline. To keep to its size it gives
 * up detail, but never a count, a nanosecond or a joule.
 */
public final class History implements PartSink {
  private static final int KEY_BYTES = 500;
  private static final int THREAD_BYTES = 200;

  private final ProcessInfo first;
  private final Tail tail;
  private final Stacks stacks;
  private final Histograms histograms;
  private final TimeDetail time;
  private final Tallies tallies;
  private final FoldingMap<Key, OperationSums> keys;
  private final Map<Device, DeviceHistory> devices = new LinkedHashMap<>();
  private long threadBytesLeft;
  private long operations;
  private long endNs;
  private boolean complete = true;

  // From the first call to the last call or operation.
  private long firstWorkNs = Long.MAX_VALUE;
  private long lastWorkNs = Long.MIN_VALUE;

  /** Its tables take about {@code maxBytes} of heap at most. */
  public History(ProcessInfo first, long maxBytes) {
    this.first = first;
    endNs = first.foldedUntilNs();
    tail = new Tail(endNs);
    long sixteenth = maxBytes / 16;
    stacks = new Stacks(first.rules(), 3 * sixteenth);
    histograms = new Histograms(3 * sixteenth);
    time = new TimeDetail(tail, 2 * sixteenth);
    tallies = new Tallies(stacks, histograms, 2 * sixteenth);
    threadBytesLeft = 2 * sixteenth;
    keys =
        new FoldingMap<>(
            4 * sixteenth,
            key ->
                KEY_BYTES + 2 * key.name().length() + requireNonNullElse(key.range(), "").length(),
            key -> new OperationSums(key, histograms),
            List.of(
                key -> key.from(stacks.siteOf(key.path())),
                key ->
                    new Key(
                        key.path(),
                        key.kind(),
                        key.name(),
                        key.device(),
                        key.range() == null ? null : Text.OTHERS,
                        null,
                        key.timing()),
                key ->
                    new Key(
                        Stacks.OTHERS,
                        key.kind(),
                        Text.OTHERS,
                        key.device(),
                        null,
                        null,
                        key.timing())));
  }

  @Override
  public void accept(Event event) {
    endNs = Math.max(endNs, Events.timeOf(event, endNs));
    if (event instanceof Call call) {
      add(call);
    } else if (event instanceof UnattributedWork work) {
      add(work.operation(), null);
    } else if (event instanceof OperationTotals totals) {
      add(totals);
    } else if (event instanceof CallTotals calls) {
      tallies.add(calls);
    } else if (event instanceof Loss loss) {
      tallies.add(loss);
    } else if (event instanceof InstanceTotals totals) {
      tallies.add(totals);
    } else if (event instanceof RangeInstance instance) {
      tallies.add(instance);
    } else if (event instanceof TimelineGap omission) {
      span(omission.startNs(), omission.endNs());
    } else if (event instanceof DeviceFound found) {
      device(found.device());
    } else if (event instanceof DeviceBusy busy) {
      busy.stretches().forEach(device(busy.device())::busy);
    } else if (event instanceof MemoryLevel level) {
      device(level.device()).add(level);
    } else if (event instanceof SensorInfo info) {
      device(info.device()).add(info);
    } else if (event instanceof SensorSample sample) {
      device(sample.device()).add(sample);
    } else if (event instanceof StoredEnergy stored) {
      device(stored.device()).add(stored);
    }
  }

  /** Ends one part. The next may follow. */
  @Override
  public void end(boolean whole) {
    complete &= whole;
    devices.values().forEach(DeviceHistory::partEnded);
  }

  public boolean isComplete() {
    return complete;
  }

  public ProcessInfo header(int lastPart) {
    return first.foldedThrough(lastPart, endNs);
  }

  /** Call it once, after the last part. */
  public void emitTotals(EventSink sink) {
    devices.keySet().forEach(device -> sink.accept(new DeviceFound(device)));
    Map<OperationSums, EnergyShare> shares = new HashMap<>();
    devices.values().forEach(device -> shares.putAll(device.emitEnergy(tail, endNs, sink)));
    if (firstWorkNs <= lastWorkNs) {
      sink.accept(new TimelineGap(firstWorkNs, lastWorkNs, operations));
    }
    keys.forEach((key, sums) -> sums.emit(shares.get(sums), sink));
    devices.values().forEach(device -> device.emitTotals(sink));
    tallies.emit(endNs, sink);
  }

  /** The sensors' last readings, which follow the totals. */
  public void emitReadings(EventSink sink) {
    devices.values().forEach(device -> device.emitReadings(sink));
  }

  private void add(Call call) {
    if (!call.sequel()) {
      tallies.add(
          new CallTotals(
              call.caller().path(), call.name(), call.error(), 1, call.endNs() - call.startNs()));
      span(call.startNs(), call.endNs());
    }
    for (Operation operation : call.operations()) {
      histograms.add(add(operation, call.caller()).delays, operation.startNs() - call.startNs());
    }
  }

  private OperationSums add(Operation operation, @Nullable Caller caller) {
    OperationSums sums = sums(Key.of(operation, caller));
    Stretch busy = Stretch.solid(operation.startNs(), operation.endNs());
    add(
        sums,
        caller == null ? null : caller.thread().name(),
        1,
        operation.work().bytes(),
        List.of(busy));
    histograms.add(sums.durations, operation.durationNs());
    device(sums.key.device()).busy(busy);
    return sums;
  }

  private void add(OperationTotals more) {
    OperationSums sums = sums(more.key());
    add(sums, more.thread(), more.count(), more.bytes(), more.busy());
    histograms.add(sums.durations, more.durations());
    histograms.add(sums.delays, more.delays());
    OperationTotals.Energy stored = more.energy();
    if (stored != null) {
      device(sums.key.device()).add(sums, stored);
    }
  }

  private void add(
      OperationSums sums, @Nullable String threadName, long count, long bytes, List<Stretch> busy) {
    OperationSums.ThreadSums thread = thread(sums, threadName);
    DeviceHistory device = device(sums.key.device());
    operations += count;
    thread.count += count;
    thread.bytes += bytes;
    for (Stretch stretch : busy) {
      thread.busyNs += stretch.busyNs();
      time.add(thread.busy, stretch);
      device.work(sums, stretch);
      span(stretch.startNs(), stretch.endNs());
    }
  }

  /** A key's first thread is always kept, and is paid for with the key. */
  private OperationSums.ThreadSums thread(OperationSums sums, @Nullable String name) {
    OperationSums.ThreadSums known = sums.threads.get(name);
    if (known != null) {
      return known;
    }
    String kept = sums.threads.isEmpty() || threadBytesLeft > 0 ? name : Text.OTHERS;
    threadBytesLeft -= sums.threads.isEmpty() ? 0 : THREAD_BYTES;
    return sums.threads.computeIfAbsent(
        kept, unused -> new OperationSums.ThreadSums(time.create()));
  }

  private OperationSums sums(Key key) {
    return keys.get(key.from(stacks.kept(key.path())));
  }

  private DeviceHistory device(Device device) {
    return devices.computeIfAbsent(
        device, unused -> new DeviceHistory(device, time, first.startNs()));
  }

  private void span(long fromNs, long toNs) {
    firstWorkNs = Math.min(firstWorkNs, fromNs);
    lastWorkNs = Math.max(lastWorkNs, toNs);
  }
}
