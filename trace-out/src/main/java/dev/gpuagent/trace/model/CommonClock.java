package dev.gpuagent.trace.model;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts the times of several processes on the clock of the first. */
public final class CommonClock {
  /** Two clocks of one host that differ by more belong to different boots. */
  private static final long SAME_BOOT_NS = 1_000_000_000;

  private final Map<String, Long> hostOffsets = new HashMap<>();
  private @Nullable Long referenceOffsetNs;

  /** What to add to this process's times. Processes of one host share a clock, and so a shift. */
  public long shiftFor(ProcessInfo process) {
    long own = process.wallClockOffsetNs();
    if (referenceOffsetNs == null) {
      referenceOffsetNs = own;
    }
    long reference = referenceOffsetNs;
    return hostOffsets.merge(
            process.host(),
            own,
            (known, unused) -> Math.abs(known - own) < SAME_BOOT_NS ? known : own)
        - reference;
  }
}
