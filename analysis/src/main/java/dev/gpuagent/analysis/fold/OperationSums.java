package dev.gpuagent.analysis.fold;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Stretches;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The totals of one key. Its threads share one histogram, as no report asks for a thread's. */
final class OperationSums {
  final Key key;

  /** What the energy fit gives one power to. */
  final String load;

  final Histogram durations;
  final Histogram delays;
  final Map<@Nullable String, ThreadSums> threads = new LinkedHashMap<>();

  /** One thread's part of the key. */
  static final class ThreadSums {
    final Stretches busy;
    long count;
    long bytes;
    long busyNs;

    ThreadSums(Stretches busy) {
      this.busy = busy;
    }
  }

  OperationSums(Key key, Histograms histograms) {
    this.key = key;
    load = EnergyAttribution.load(key.kind(), key.name());
    durations = histograms.create();
    delays = histograms.create();
  }

  /** Deals the durations out to the threads by their counts, and the energy by their time. */
  void emit(@Nullable EnergyShare share, EventSink sink) {
    Distribution all = durations.toDistribution();
    Distribution allDelays = delays.toDistribution();
    double busyNs =
        (double) Math.max(1, threads.values().stream().mapToLong(sums -> sums.busyNs).sum());
    long dealt = 0;
    for (Map.Entry<@Nullable String, ThreadSums> thread : threads.entrySet()) {
      ThreadSums sums = thread.getValue();
      sink.accept(
          new OperationTotals(
              key,
              thread.getKey(),
              sums.bytes,
              slice(all, dealt, sums.count),
              slice(allDelays, dealt, sums.count),
              sums.busy.toList(),
              share == null
                  ? null
                  : new OperationTotals.Energy(share.joules(), share.errorJoules())
                      .times((double) sums.busyNs / busyNs)));
      dealt += sums.count;
    }
  }

  private static Distribution slice(Distribution times, long skipped, long count) {
    List<Distribution.Bucket> buckets = new ArrayList<>();
    long seen = 0;
    for (Distribution.Bucket bucket : times.buckets()) {
      long taken = Math.min(seen + bucket.count(), skipped + count) - Math.max(seen, skipped);
      seen += bucket.count();
      if (taken > 0) {
        buckets.add(new Distribution.Bucket(bucket.nanoseconds(), taken));
      }
    }
    return new Distribution(times.minNs(), times.maxNs(), buckets);
  }
}
