package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.SizeTotals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Splits the rows of a report by range, and tells what a comparison needs of them. */
public final class RangeRows {
  /** Stands in the place of a path for the work outside all ranges. */
  public static final String OUTSIDE = "";

  private RangeRows() {}

  /** The rows under each of the paths that {@code placeOf} gives for a range's own. */
  public static Map<String, List<SiteRow>> split(
      Collection<SiteRow> rows, UnaryOperator<String> placeOf) {
    Map<String, Map<SiteRow.Label, SiteRow>> places = new LinkedHashMap<>();
    for (SiteRow row : rows) {
      for (SiteRow.Part part : row.parts) {
        places
            .computeIfAbsent(
                placeOf.apply(requireNonNullElse(part.key().range(), OUTSIDE)),
                place -> new LinkedHashMap<>())
            .computeIfAbsent(row.label(), SiteRow::new)
            .add(part);
      }
    }
    Map<String, List<SiteRow>> split = new LinkedHashMap<>();
    places.forEach((place, its) -> split.put(place, List.copyOf(its.values())));
    return split;
  }

  /** With one row for each label. */
  public static List<SiteRow> joined(Collection<SiteRow> rows) {
    return split(rows, path -> OUTSIDE).getOrDefault(OUTSIDE, List.of());
  }

  /** A size comes once for each stack, thread and process that has it. */
  public static List<SizeTotals> sizes(SiteRow row) {
    List<SizeTotals> sizes = new ArrayList<>();
    row.parts.forEach(part -> sizes.addAll(part.sums().sizes.totals()));
    return sizes;
  }

  /** Whether any of its launches is known to have more than one block or work group. */
  public static boolean hasSeveralGroups(SiteRow row) {
    return row.parts.stream()
        .flatMap(part -> part.sums().geometries.times().keySet().stream())
        .anyMatch(geometry -> geometry.grid() != null && geometry.grid().volume() > 1);
  }

  /** From its first operation to its last, summed over processes, such as a benchmark's forks. */
  public static long lengthNs(SiteRow row) {
    Map<Long, Totals> processes = new HashMap<>();
    row.parts.forEach(
        part ->
            processes
                .computeIfAbsent(part.process().key(), key -> new Totals())
                .add(part.totals()));
    return processes.values().stream().mapToLong(Totals::spanNs).sum();
  }
}
