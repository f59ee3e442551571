package dev.gpuagent.api;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Measures the GPU time and energy between {@link #start} and {@link #stop}. It can be used again,
 * by one thread at a time.
 *
 * <p>A device's id is its CUDA ordinal, or its place among the devices of its OpenCL platform. If
 * the program uses a second API or platform, its devices are numbered on from the first one's.
 */
public final class GpuMeter {
  private final int[] deviceIds;
  private boolean running;
  private @Nullable Object token;

  private GpuMeter(int[] deviceIds) {
    if (Arrays.stream(deviceIds).anyMatch(id -> id < 0)) {
      throw new IllegalArgumentException(
          "a device id cannot be negative: " + Arrays.toString(deviceIds));
    }
    this.deviceIds = deviceIds;
  }

  public static GpuMeter forDevice(int id) {
    return new GpuMeter(new int[] {id});
  }

  /** Its readings are the sums over these devices. */
  public static GpuMeter forDevices(int... ids) {
    if (ids.length == 0) {
      throw new IllegalArgumentException("give at least one device id");
    }
    return new GpuMeter(Arrays.stream(ids).distinct().toArray());
  }

  /** For every device that the program has used by the time it stops. */
  public static GpuMeter forAllDevices() {
    return new GpuMeter(new int[0]);
  }

  /** Call it once the device has a queue or a context: its sensor is read only from then on. */
  public GpuMeter start() {
    if (running) {
      throw new IllegalStateException("the meter is running already");
    }
    running = true;
    token = Agent.startMeter(deviceIds);
    return this;
  }

  /** Waits up to five seconds for the work that was launched meanwhile, and for the sensor. */
  public GpuReading stop() {
    if (!running) {
      throw new IllegalStateException("the meter was not started");
    }
    running = false;
    double[] values = token == null ? null : Agent.stopMeter(token);
    token = null;
    return values == null
        ? new GpuReading(Double.NaN, Double.NaN, Double.NaN)
        : new GpuReading(values[0], values[1], values[2]);
  }
}
