package dev.gpuagent.analysis.live;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Usage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The totals from a recording's start until a moment. What was not measured is null.
 *
 * @param losses has every kind
 * @param wholeNames the kernels behind the names that were cut, as far as there was room
 */
public record Snapshot(
    long timeNs,
    List<Row> rows,
    List<Board> boards,
    List<Instances> instances,
    List<Held> memory,
    Map<Loss.Kind, Long> losses,
    Map<String, String> wholeNames) {
  public static final Snapshot EMPTY =
      new Snapshot(0, List.of(), List.of(), List.of(), List.of(), Map.of(), Map.of());

  /**
   * What a row is the sum of.
   *
   * @param site "" for work without one, as the range
   */
  public record Series(Device device, String site, OperationKind kind, String name, String range) {}

  /**
   * The work of one series.
   *
   * @param joules those that are sure so far
   * @param watts what its work drew lately while it ran, at the best guess
   */
  public record Row(
      Series series,
      long count,
      long gpuNs,
      long bytes,
      @Nullable Double joules,
      @Nullable Double watts) {}

  /**
   * One device.
   *
   * @param allocatedBytes what the program holds of that which it allocated while recorded
   * @param usedBytes what the sensor says of all processes, as does {@code utilization}
   */
  public record Board(
      Device device,
      long busyNs,
      @Nullable Double joules,
      @Nullable Double watts,
      @Nullable Long allocatedBytes,
      @Nullable Long usedBytes,
      @Nullable Double utilization) {}

  /** The memory of one line, whose site is "" if it has none. */
  public record Held(Device device, String site, MemoryKind kind, Buffers live, long peakBytes) {
    public Held plus(Held other) {
      Buffers both = live.plus(other.live);
      return new Held(
          device, site, kind, both, Math.max(both.bytes(), Math.max(peakBytes, other.peakBytes)));
    }
  }

  /**
   * The finished instances of one range.
   *
   * @param joules of those since whose end the power of the range's work was guessed
   * @param watts that guess
   * @param latest those of the last seconds, while {@code top} shows them
   */
  public record Instances(
      String range,
      long count,
      long gpuNs,
      Map<Usage, Buckets> usage,
      @Nullable Buckets joules,
      @Nullable Double watts,
      List<Lot> latest) {}

  /** Instances that were first in the snapshot of that time. */
  public record Lot(long timeNs, InstanceTotals instances) {}
}
