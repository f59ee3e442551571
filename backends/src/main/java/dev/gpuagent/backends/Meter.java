package dev.gpuagent.backends;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.backends.sensors.EnergyMark;
import dev.gpuagent.model.Device;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Stopwatch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** One run of a meter of the {@code api} module. Starting and stopping it may wait. */
public final class Meter {
  private static final long SENSOR_OPENING_NS = 1_000_000_000;
  private static final long DEVICE_WAIT_NS = 4_500_000_000L;
  private static final long SENSOR_WAIT_NS = 500_000_000;

  /** Five ticks of the sensor. In less, the two ticks that the ends cut through are most of it. */
  private static final long SHORTEST_NS = 500_000_000;

  private final Recorder recorder;
  private final Devices all;
  private final Set<Integer> ids;
  private final Map<Device, EnergyMark> marks = new HashMap<>();
  private final Stopwatch stopwatch;

  /** No ids stand for every device that is used. */
  public Meter(Recorder recorder, Devices all, int[] deviceIds) {
    this.recorder = recorder;
    this.all = all;
    ids = Arrays.stream(deviceIds).boxed().collect(toSet());
    long deadlineNs = System.nanoTime() + SENSOR_OPENING_NS;
    for (Device device : devices()) {
      EnergyMark mark = all.mark(device, deadlineNs);
      if (mark != null) {
        marks.put(device, mark);
      }
    }
    stopwatch = new Stopwatch(ids);
    recorder.start(stopwatch);
  }

  /**
   * The GPU's nanoseconds, the joules and the mean watts, each NaN if it is not known.
   *
   * @param catchUp has the calls that were intercepted posted
   */
  public double[] stop(Runnable catchUp) {
    long startNs = stopwatch.startNs();
    long stopNs = stopwatch.stop();
    Map<Device, EnergyMark> ends = markNow();
    catchUp.run();
    List<Device> devices = devices();
    boolean settled = recorder.settle(stopwatch, stopNs + DEVICE_WAIT_NS);
    OptionalLong gpuNs = stopwatch.deviceNs();
    boolean known = !devices.isEmpty() && devices.size() >= ids.size();
    long endNs = stopNs;
    if (stopwatch.workEndNs() > stopNs) {
      endNs = System.nanoTime();
      ends = markNow();
    }
    long deadlineNs = System.nanoTime() + SENSOR_WAIT_NS;

    double joules = known && settled && endNs - startNs >= SHORTEST_NS ? 0 : Double.NaN;
    double watts = joules;
    for (Device device : devices) {
      EnergyMark start = marks.get(device);
      EnergyMark end = ends.get(device);
      EnergyMark.Drawn drawn = start == null || end == null ? null : end.since(start, deadlineNs);
      joules += drawn == null ? Double.NaN : drawn.joules();
      watts += drawn == null ? Double.NaN : drawn.watts();
    }
    return new double[] {
      settled && known && gpuNs.isPresent() ? (double) gpuNs.getAsLong() : Double.NaN, joules, watts
    };
  }

  private Map<Device, EnergyMark> markNow() {
    return marks.keySet().stream()
        .collect(
            toMap(device -> device, device -> requireNonNull(all.mark(device, System.nanoTime()))));
  }

  private List<Device> devices() {
    return ids.isEmpty()
        ? List.copyOf(all.used())
        : all.all().stream().filter(device -> ids.contains(device.id())).toList();
  }
}
