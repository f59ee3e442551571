package dev.gpuagent.agent.live;

import dev.gpuagent.analysis.live.Buckets;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.Usage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** For each bucket of each range's histograms, the latest instance. Any thread may use it. */
final class Exemplars {
  private static final int RANGES = 100;

  /** OpenMetrics allows all labels of an exemplar 128 characters. */
  private static final int ID_LENGTH = 60;

  /** For so long, one whose trace can be looked up keeps its place against one whose cannot. */
  private static final long PREFERRED_NS = 60_000_000_000L;

  private final Map<String, Map<Bucket, Exemplar>> byRange = new LinkedHashMap<>(16, 0.75f, true);

  /** The span is null unless its trace was sampled. */
  record Exemplar(RangeInstance instance, @Nullable RootSpan span) {}

  private record Bucket(Usage usage, int index) {}

  synchronized void add(RangeInstance instance, @Nullable RootSpan root) {
    Exemplar fresh = new Exemplar(instance, root != null && root.sampled() ? root : null);
    if (instance.id().length() > ID_LENGTH) {
      return;
    }
    Map<Bucket, Exemplar> known =
        byRange.computeIfAbsent(RangePaths.shown(instance.range()), range -> new HashMap<>());
    instance
        .usage()
        .forEach(
            (usage, amount) ->
                known.merge(
                    new Bucket(usage, Buckets.of(usage).indexOf(Buckets.scaleOf(usage) * amount)),
                    fresh,
                    Exemplars::better));
    if (byRange.size() > RANGES) {
      byRange.remove(byRange.keySet().iterator().next());
    }
  }

  synchronized List<Exemplar> of(String range, Usage usage) {
    return byRange.getOrDefault(range, Map.of()).entrySet().stream()
        .filter(each -> each.getKey().usage == usage)
        .map(Map.Entry::getValue)
        .toList();
  }

  private static Exemplar better(Exemplar old, Exemplar fresh) {
    boolean isRecent = fresh.instance.endNs() - old.instance.endNs() < PREFERRED_NS;
    return old.span != null && fresh.span == null && isRecent ? old : fresh;
  }
}
