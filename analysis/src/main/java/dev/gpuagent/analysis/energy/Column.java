package dev.gpuagent.analysis.energy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keys that the fit gives one power to: a busy key alone, the lesser keys of one load, or all that
 * remain.
 *
 * @param load null if the keys are of several loads
 */
record Column(List<KeyEnergy> members, @Nullable String load, double seconds) {
  private static final int SINGLES = 24;
  private static final int COLUMNS = 40;

  /** Groups the keys into so few columns that a fit stays cheap. */
  static List<Column> choose(Map<KeyEnergy, Double> busySeconds) {
    List<Column> columns = new ArrayList<>();
    busySeconds.forEach((key, seconds) -> columns.add(new Column(List.of(key), key.load, seconds)));
    pool(columns, SINGLES, Column::load);
    pool(columns, COLUMNS - 1, column -> null);
    return columns;
  }

  /** Sorts the columns, and joins by load those that come after the first few. */
  private static void pool(
      List<Column> columns, int kept, Function<Column, @Nullable String> loadOf) {
    columns.sort(Comparator.comparingDouble(column -> -column.seconds));
    List<Column> lesser = columns.subList(Math.min(kept, columns.size()), columns.size());
    Map<@Nullable String, List<Column>> byLoad = new LinkedHashMap<>();
    lesser.forEach(
        column ->
            byLoad.computeIfAbsent(loadOf.apply(column), unused -> new ArrayList<>()).add(column));
    lesser.clear();
    byLoad.forEach(
        (load, pool) ->
            columns.add(
                new Column(
                    pool.stream().flatMap(column -> column.members.stream()).toList(),
                    load,
                    pool.stream().mapToDouble(Column::seconds).sum())));
  }
}
