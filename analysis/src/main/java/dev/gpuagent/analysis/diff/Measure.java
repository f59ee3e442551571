package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Labelled;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What two runs are compared by. */
public enum Measure implements Labelled {
  GPU("GPU time"),
  BYTES("bytes copied"),
  WALL("wall time"),
  /** It is shown, and gated as a part of the wall time. */
  IDLE("idle time"),
  /** In calls to the bindings, and in other code or collections while the device was idle. */
  HOST("host time"),
  MEMORY("peak memory"),
  ENERGY("energy");

  public final String title;

  Measure(String title) {
    this.title = title;
  }

  /** In nanoseconds, bytes or joules. Null if it was not measured. */
  @Nullable Double of(Profile run, Cost all) {
    return switch (this) {
      case GPU -> all.isUnknown() ? null : Double.valueOf((double) all.gpuNs());
      case BYTES -> all.isUnknown() ? null : Double.valueOf((double) all.copiedBytes());
      case WALL -> Double.valueOf((double) run.wallNs());
      case IDLE -> all.isUnknown() ? null : Double.valueOf((double) run.allIdleNs());
      case HOST -> Double.valueOf((double) (run.callsNs() + javaNs(run)));
      case MEMORY ->
          run.devices().stream()
              .map(DeviceSummary::peakBytes)
              .filter(Objects::nonNull)
              .map(Long::doubleValue)
              .reduce(Double::sum)
              .orElse(null);
      case ENERGY -> all.joules();
    };
  }

  private static long javaNs(Profile run) {
    Set<IdleTime.Cause> causes =
        Set.of(IdleTime.Cause.JAVA_CODE, IdleTime.Cause.NATIVE_CODE, IdleTime.Cause.GC_PAUSE);
    return run.idle().stream()
        .filter(idle -> causes.contains(idle.reason().cause()))
        .mapToLong(IdleTime::nanoseconds)
        .sum();
  }
}
