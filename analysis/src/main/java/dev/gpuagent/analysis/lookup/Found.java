package dev.gpuagent.analysis.lookup;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.RangeInstance;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the traces tell of one id. Each list has the costliest first, but the instances.
 *
 * @param instances one for each time that a request came to a process
 * @param complete whether all of their work is on the timeline, and so in the other lists
 * @param lateNs the GPU time of its tasks that began when it was over, which no instance has
 * @param waits with only the time in which each was blocked
 * @param launchedNs for how long it had work launched that was not over
 * @param others what its devices ran besides in that time; null if that is too much to go through
 */
public record Found(
    String id,
    List<RangeInstance> instances,
    boolean complete,
    long lateNs,
    List<Work> work,
    List<CallRow> waits,
    long launchedNs,
    @Nullable List<Other> others) {
  /** Its joules are its time at the mean power of that row in the whole run. */
  public record Work(
      SiteRow.Label label, long count, long gpuNs, long bytes, @Nullable Double joules) {
    Work plus(Work more) {
      return new Work(
          label,
          count + more.count,
          gpuNs + more.gpuNs,
          bytes + more.bytes,
          joules == null || more.joules == null ? null : joules + more.joules);
    }
  }

  /**
   * The work of one line in one range.
   *
   * @param chiefId that of the instance which had most of the time
   */
  public record Other(
      @Nullable String range,
      @Nullable String site,
      long count,
      long gpuNs,
      long instances,
      @Nullable String chiefId) {}
}
