package dev.gpuagent.analysis.fold;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The calls, losses and instances of ranges in the parts that are folded. */
final class Tallies {
  private static final int ENTRY_BYTES = 200;
  private static final int RANGE_BYTES = 1000;

  private final Stacks stacks;
  private final Histograms histograms;
  private final FoldingMap<CallKey, CallSums> calls;

  /** By a loss without time or count. */
  private final FoldingMap<Loss, AtomicLong> losses;

  private final FoldingMap<String, InstanceSums> instances;

  private record CallKey(CallPath path, String name, @Nullable String error) {}

  private static final class CallSums {
    long count;
    long hostNs;
  }

  private final class InstanceSums {
    final Histogram times = histograms.create();
    final List<RangeInstance> slowest = new ArrayList<>();
    long firstNs = Long.MAX_VALUE;
    long lastNs = Long.MIN_VALUE;
    long gpuNs;
  }

  Tallies(Stacks stacks, Histograms histograms, long maxBytes) {
    this.stacks = stacks;
    this.histograms = histograms;
    calls =
        new FoldingMap<>(
            maxBytes / 2,
            key -> ENTRY_BYTES,
            key -> new CallSums(),
            List.of(
                key -> new CallKey(stacks.siteOf(key.path), key.name, key.error),
                key ->
                    new CallKey(
                        Stacks.OTHERS, Text.OTHERS, key.error == null ? null : Text.OTHERS)));
    losses =
        new FoldingMap<>(
            maxBytes / 4,
            loss -> ENTRY_BYTES + loss.reason().length(),
            loss -> new AtomicLong(),
            List.of(
                loss -> keyOf(loss, stacks::siteOf),
                loss -> new Loss(0, loss.kind(), loss.reason(), 0),
                loss -> new Loss(0, loss.kind(), Text.OTHERS, 0)));
    instances =
        new FoldingMap<>(
            maxBytes / 4,
            range -> RANGE_BYTES + range.length(),
            range -> new InstanceSums(),
            List.of(range -> Text.OTHERS));
  }

  void add(CallTotals more) {
    CallSums sums = calls.get(new CallKey(stacks.kept(more.path()), more.name(), more.error()));
    sums.count += more.count();
    sums.hostNs += more.hostNs();
  }

  void add(Loss loss) {
    losses.get(keyOf(loss, stacks::kept)).addAndGet(loss.count());
  }

  void add(InstanceTotals more) {
    InstanceSums sums = instances.get(more.range());
    histograms.add(sums.times, more.times());
    sums.firstNs = Math.min(sums.firstNs, more.firstNs());
    sums.lastNs = Math.max(sums.lastNs, more.lastNs());
    sums.gpuNs += more.gpuNs();
  }

  void add(RangeInstance instance) {
    instance.rankIn(instances.get(instance.range()).slowest);
  }

  /** The losses get that time. */
  void emit(long timeNs, EventSink sink) {
    calls.forEach(
        (key, sums) ->
            sink.accept(new CallTotals(key.path, key.name, key.error, sums.count, sums.hostNs)));
    losses.forEach(
        (loss, count) ->
            sink.accept(new Loss(timeNs, loss.kind(), loss.reason(), count.get(), loss.place())));
    instances.forEach(
        (range, sums) -> {
          if (sums.firstNs <= sums.lastNs) {
            sink.accept(
                new InstanceTotals(
                    range, sums.firstNs, sums.lastNs, sums.gpuNs, sums.times.toDistribution()));
          }
          for (RangeInstance slow : sums.slowest) {
            sink.accept(
                new RangeInstance(range, slow.id(), slow.startNs(), slow.endNs(), slow.gpuNs()));
          }
        });
  }

  private static Loss keyOf(Loss loss, UnaryOperator<CallPath> paths) {
    Loss.Place place = loss.place();
    return new Loss(
        0,
        loss.kind(),
        loss.reason(),
        0,
        place == null
            ? null
            : new Loss.Place(paths.apply(place.path()), place.kind(), place.name()));
  }
}
