package dev.gpuagent.analysis;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.MemoryKind;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one line or one range.
 *
 * @param live at the end, in all processes
 * @param peakBytes the most that one process held
 * @param isLowerBound whether the true peak may be higher
 * @param pool the framework whose pool the line made grow
 */
public record MemoryRow(
    Label label, Buffers live, long peakBytes, boolean isLowerBound, @Nullable String pool) {

  /** The name is a call site or a range. The device is null if an old trace does not tell. */
  public record Label(@Nullable String name, @Nullable String device, MemoryKind kind) {}

  /** With the same row of another process. */
  MemoryRow plus(MemoryRow other) {
    return new MemoryRow(
        label,
        live.plus(other.live),
        Math.max(peakBytes, other.peakBytes),
        isLowerBound || other.isLowerBound,
        pool != null ? pool : other.pool);
  }
}
