package dev.gpuagent.backends;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.backends.sensor.EnergyMark;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.UnattributedWork;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** One run of a meter of the {@code api} module. Starting and stopping it may wait. */
public final class Meter {
  private static final long SENSOR_OPENING_NS = 1_000_000_000;
  private static final long DEVICE_WAIT_NS = 4_500_000_000L;
  private static final long SENSOR_WAIT_NS = 500_000_000;

  /** Five ticks of the sensor. In less, the two ticks that the ends cut through are most of it. */
  private static final long SHORTEST_NS = 500_000_000;

  private final Collector collector;
  private final Set<Integer> ids;
  private final Map<Device, EnergyMark> marks = new HashMap<>();
  private final AtomicLong gpuNs = new AtomicLong();
  private final AtomicLong workEndNs = new AtomicLong(Long.MIN_VALUE);
  private final long startNs;
  private volatile long stopNs = Long.MAX_VALUE;
  private volatile boolean lostWork;

  /** No ids stand for every device that is used. */
  public Meter(Collector collector, int[] deviceIds) {
    this.collector = collector;
    ids = Arrays.stream(deviceIds).boxed().collect(toSet());
    long deadlineNs = System.nanoTime() + SENSOR_OPENING_NS;
    for (Device device : devices()) {
      EnergyMark mark = collector.devices.mark(device, deadlineNs);
      if (mark != null) {
        marks.put(device, mark);
      }
    }
    startNs = System.nanoTime();
    collector.meters.add(this);
  }

  /** The GPU's nanoseconds, the joules and the mean watts, each NaN if it is not known. */
  public double[] stop() {
    stopNs = System.nanoTime();
    List<Device> devices = devices();
    Map<Device, EnergyMark> ends = markNow();
    boolean settled = collector.settle(stopNs, stopNs + DEVICE_WAIT_NS);
    boolean whole = collector.meters.remove(this) && settled && !lostWork;
    boolean known = !devices.isEmpty() && devices.size() >= ids.size();
    long endNs = stopNs;
    if (workEndNs.get() > stopNs) {
      endNs = System.nanoTime();
      ends = markNow();
    }
    long deadlineNs = System.nanoTime() + SENSOR_WAIT_NS;

    double joules = known && settled && endNs - startNs >= SHORTEST_NS ? 0 : Double.NaN;
    for (Device device : devices) {
      EnergyMark start = marks.get(device);
      EnergyMark end = ends.get(device);
      joules +=
          start == null || end == null
              ? Double.NaN
              : end.joulesSince(start, deadlineNs).orElse(Double.NaN);
    }
    return new double[] {
      whole && known ? (double) gpuNs.get() : Double.NaN,
      joules,
      joules * 1e9 / (double) (endNs - startNs)
    };
  }

  private Map<Device, EnergyMark> markNow() {
    return marks.keySet().stream()
        .collect(
            toMap(
                device -> device,
                device -> requireNonNull(collector.devices.mark(device, System.nanoTime()))));
  }

  void observe(Event event) {
    if (event instanceof Call call) {
      call.operations().forEach(operation -> add(operation, call.startNs()));
    } else if (event instanceof UnattributedWork work) {
      add(work.operation(), work.operation().startNs());
    } else if (event instanceof Loss) {
      lostWork = true;
    }
  }

  private void add(Operation operation, long launchedNs) {
    if (launchedNs >= startNs
        && launchedNs <= stopNs
        && (ids.isEmpty() || ids.contains(operation.queue().device().id()))) {
      gpuNs.addAndGet(operation.durationNs());
      workEndNs.accumulateAndGet(operation.endNs(), Math::max);
    }
  }

  private List<Device> devices() {
    return ids.isEmpty()
        ? List.copyOf(collector.devices.used())
        : collector.devices.all().stream().filter(device -> ids.contains(device.id())).toList();
  }
}
