package dev.gpuagent.api;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** What a {@link GpuMeter} measured. What it could not measure is absent, never zero. */
public final class GpuReading {
  private final double gpuNanos;
  private final double joules;
  private final double meanWatts;

  GpuReading(double gpuNanos, double joules, double meanWatts) {
    this.gpuNanos = gpuNanos;
    this.joules = joules;
    this.meanWatts = meanWatts;
  }

  /** The summed durations of the operations that any thread launched while the meter ran. */
  public Optional<Duration> gpuTime() {
    return Double.isNaN(gpuNanos)
        ? Optional.empty()
        : Optional.of(Duration.ofNanos((long) gpuNanos));
  }

  /**
   * What the whole devices drew, idle time included, until that work had finished. Absent for under
   * half a second. A gap in the sensor's readings is left out, and one of over a tenth of the time
   * makes it absent.
   */
  public OptionalDouble joules() {
    return optional(joules);
  }

  public OptionalDouble meanWatts() {
    return optional(meanWatts);
  }

  @Override
  public String toString() {
    return "GPU time "
        + spell("%.3f ms", gpuNanos / 1e6)
        + ", energy "
        + spell("%.1f J", joules)
        + ", mean power "
        + spell("%.0f W", meanWatts);
  }

  private static String spell(String format, double value) {
    return Double.isNaN(value) ? "not measured" : String.format(Locale.ROOT, format, value);
  }

  private static OptionalDouble optional(double value) {
    return Double.isNaN(value) ? OptionalDouble.empty() : OptionalDouble.of(value);
  }
}
