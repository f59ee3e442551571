package dev.gpuagent.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Operations of one key that no other event holds.
 *
 * @param thread the name of the one that launched them; null if that was not kept
 * @param delays from the start of the Java call to the start of the operation
 * @param busy when they ran
 * @param geometries the time of those in which most of it was spent
 * @param sizes their times by size; empty in a trace from before those were kept
 * @param energy their share of the {@link StoredEnergy}; null if they have none
 */
public record OperationTotals(
    Key key,
    @Nullable String thread,
    long bytes,
    Distribution durations,
    Distribution delays,
    List<Stretch> busy,
    Map<Geometry, Long> geometries,
    List<SizeTotals> sizes,
    @Nullable Energy energy)
    implements Event {

  /** Joules, and how far from the truth they may be. */
  public record Energy(double joules, double errorJoules) {
    public Energy times(double factor) {
      return new Energy(factor * joules, factor * errorJoules);
    }
  }

  public OperationTotals in(String range) {
    Key other =
        new Key(key.path(), key.kind(), key.name(), key.device(), range, key.stage(), key.timing());
    return new OperationTotals(
        other, thread, bytes, durations, delays, busy, geometries, sizes, energy);
  }

  public long count() {
    return durations.count();
  }

  public long durationNs() {
    return busy.stream().mapToLong(Stretch::busyNs).sum();
  }

  /** Without any, what the geometries and the bytes tell. */
  public List<SizeTotals> knownSizes() {
    if (!sizes.isEmpty()) {
      return sizes;
    } else if (geometries.size() != 1) {
      return List.of(new SizeTotals(SizeTotals.MIXED, (double) bytes, durationNs(), durations));
    }
    long size = geometries.keySet().iterator().next().threads();
    return List.of(new SizeTotals(size, (double) size * (double) count(), durationNs(), durations));
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long operationCount() {
    return count();
  }
}
