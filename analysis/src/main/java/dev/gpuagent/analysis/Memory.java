package dev.gpuagent.analysis;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who held memory. The lists have the largest first.
 *
 * @param atPeak the device memory by line when it was highest, in the process that held the most
 * @param failures the latest first
 */
public record Memory(
    List<MemoryRow> lines,
    List<MemoryRow> ranges,
    List<Stack> stacks,
    List<Share> atPeak,
    List<Failure> failures) {

  /** What one stack held at the peak of its kind and at the end, summed over processes. */
  public record Stack(CallPath path, MemoryKind kind, Buffers atPeak, Buffers live) {}

  /** One line's part of a peak. */
  public record Share(@Nullable String site, Buffers buffers) {}

  /** A call that failed for want of memory, and the rules that name its lines. */
  public record Failure(SiteRules rules, OutOfMemory event) {}
}
