package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Pairing.Pair;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.SizeTotals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row's operations in one range of both runs, paired by size. */
final class Line {
  /** As in the later run, if it is there. */
  final SiteRow.Label label;

  final List<BatchPair> pairs = new ArrayList<>();
  private final SiteRow.Label labelBefore;
  private final List<Batch> gone = new ArrayList<>();
  private final List<Batch> added = new ArrayList<>();
  private final long lostBefore;

  /**
   * @param lostBefore how many more operations the earlier run may have had here
   * @param belongs whether a row's operations of a size are the range's own
   */
  Line(Pair<SiteRow> rows, long lostBefore, BiPredicate<SiteRow, Long> belongs) {
    label = rows.latest().label();
    labelBefore = rows.earliest().label();
    this.lostBefore = lostBefore;
    Exposure exposure = Exposure.of(rows.latest()).beside(rows.earliest());
    Map<Long, List<SizeTotals>> before = bySize(rows.before(), belongs);
    Map<Long, List<SizeTotals>> after = bySize(rows.after(), belongs);
    for (long size : List.copyOf(before.keySet())) {
      if (size != SizeTotals.MIXED && after.containsKey(size)) {
        add(requireNonNull(before.remove(size)), requireNonNull(after.remove(size)), exposure);
      }
    }
    add(rest(before), rest(after), exposure);
  }

  Stream<Batch> batches() {
    return Stream.concat(
        pairs.stream().flatMap(pair -> Stream.of(pair.before, pair.after)),
        Stream.concat(gone.stream(), added.stream()));
  }

  /** Call it once the pairs have their speeds. */
  Load load(Rounds rounds) {
    Load load = Load.NONE;
    for (BatchPair pair : pairs) {
      double usualNs = pair.before.usualNs();
      load =
          load.plus(load(pair.before, usualNs).times(1, 0))
              .plus(load(pair.after, usualNs * pair.speed.factor()).times(0, 1));
    }
    for (Batch batch : gone) {
      load = load.plus(load(batch, batch.usualNs()).times(1, 0));
    }
    for (Batch batch : added) {
      load = load.plus(load(batch, batch.usualNs()).times(0, 1));
    }
    Growth count = load.count();
    double factor = rounds.factorOf(labelBefore, count.after() / Math.max(1, count.before()));
    double excused =
        Math.max(0, Math.min((double) lostBefore, count.after() - factor * count.before()));
    return load.times(factor, 1 - excused / Math.max(1, count.after()));
  }

  /** As if it stood in both runs. */
  private Load load(Batch batch, double eachNs) {
    double count = (double) batch.count();
    double bytes = label.kind() == OperationKind.COPY ? count * batch.size() : 0;
    return new Load(both(count), both((double) batch.gpuNs()), both(count * eachNs), both(bytes));
  }

  private static Growth both(double value) {
    return new Growth(value, value);
  }

  private void add(List<SizeTotals> before, List<SizeTotals> after, Exposure exposure) {
    if (!before.isEmpty() && !after.isEmpty()) {
      pairs.add(new BatchPair(Batch.of(before, exposure), Batch.of(after, exposure)));
    } else if (!before.isEmpty()) {
      gone.add(Batch.of(before, exposure));
    } else if (!after.isEmpty()) {
      added.add(Batch.of(after, exposure));
    }
  }

  private static Map<Long, List<SizeTotals>> bySize(
      @Nullable SiteRow row, BiPredicate<SiteRow, Long> belongs) {
    return row == null
        ? new TreeMap<>()
        : RangeRows.sizes(row).stream()
            .filter(size -> size.count() > 0 && belongs.test(row, size.size()))
            .collect(groupingBy(SizeTotals::size, TreeMap::new, toList()));
  }

  private static List<SizeTotals> rest(Map<Long, List<SizeTotals>> sizes) {
    return sizes.values().stream().flatMap(List::stream).toList();
  }
}
