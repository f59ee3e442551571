package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.live.Buckets;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.InstanceTotals.Spread;
import dev.gpuagent.model.Usage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The instances of one range as counters. */
final class LiveInstances {
  /** A little more than {@code top} shows. */
  private static final long LATEST_NS = 8_000_000_000L;

  /** That of its first instances, as its label may stand for several. */
  final String path;

  private final Map<Usage, Buckets> usage = new EnumMap<>(Usage.class);
  private final @Nullable List<InstanceTotals> fresh;
  private final Deque<Snapshot.Lot> latest = new ArrayDeque<>();
  private long count;
  private long gpuNs;
  private @Nullable Buckets joules;

  // The GPU times that wait for a guess at their power.
  private Histogram unpowered = new Histogram(Distribution.BITS);
  private long poweredNs;

  LiveInstances(String path, boolean keepsLatest) {
    this.path = path;
    fresh = keepsLatest ? new ArrayList<>() : null;
  }

  void add(InstanceTotals more) {
    Spread time = requireNonNull(more.usage().get(Usage.GPU));
    count += more.count();
    gpuNs += time.sum();
    unpowered.add(time.each());
    more.usage()
        .forEach(
            (kind, spread) ->
                usage.put(
                    kind,
                    usage
                        .getOrDefault(kind, Buckets.of(kind))
                        .plus(spread.each(), spread.sum(), Buckets.scaleOf(kind))));
    if (fresh != null) {
      fresh.add(more);
    }
  }

  Snapshot.Instances snapshot(String label, @Nullable Double watts, long nowNs) {
    if (watts != null) {
      joules =
          requireNonNullElse(joules, Buckets.JOULES)
              .plus(unpowered.toDistribution(), gpuNs - poweredNs, watts / 1e9);
      unpowered = new Histogram(Distribution.BITS);
      poweredNs = gpuNs;
    }
    if (fresh != null) {
      fresh.forEach(more -> latest.add(new Snapshot.Lot(nowNs, more)));
      fresh.clear();
      latest.removeIf(lot -> nowNs - lot.timeNs() > LATEST_NS);
    }
    return new Snapshot.Instances(
        label, count, gpuNs, new EnumMap<>(usage), joules, watts, List.copyOf(latest));
  }
}
