package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.RangeRows.OUTSIDE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Decides under which range each run's work counts, and which of those ranges are compared. */
final class RangeMatching {
  /** So many names on each side that differ in a number, and match none, are ids. */
  private static final int IDS = 5;

  /** Work that has grown by more is not the same work under a new name. */
  private static final int MOST_GROWTH = 10;

  /** By path. A range comes before those within it. */
  final SortedMap<String, Status> places = new TreeMap<>();

  /** The rows of each place, without those of the places within it. */
  final Map<String, List<SiteRow>> before;

  final Map<String, List<SiteRow>> after;

  /** The earlier run's operations by line that may belong to any range. */
  final Map<SiteRow.Label, Long> foldedBefore = new HashMap<>();

  /** Outermost ranges that count as work outside ranges, as the program gained or lost them. */
  final Set<String> dissolved = new HashSet<>();

  final Cases cases;

  private final Set<String> families = new HashSet<>();
  private final Set<String> earlier;
  private final Set<String> later;

  RangeMatching(Profile earlierRun, Profile laterRun) {
    cases = new Cases(earlierRun, laterRun);
    Map<String, List<SiteRow>> one = RangeRows.split(earlierRun.sites(), cases::asLater);
    Map<String, List<SiteRow>> other = RangeRows.split(laterRun.sites(), path -> path);
    findFamilies(paths(one), paths(other));
    earlier = paths(one);
    later = paths(other);
    if (hasNamedOldWork(other, earlier, one) || hasNamedOldWork(one, later, other)) {
      Stream.concat(earlier.stream(), later.stream())
          .filter(path -> RangePaths.outer(path) == null && !isInBoth(path))
          .forEach(dissolved::add);
    }
    before = RangeRows.split(earlierRun.sites(), path -> place(cases.asLater(path)));
    after = RangeRows.split(laterRun.sites(), this::place);
    one.forEach(
        (path, rows) -> {
          if (isOthers(path)) {
            rows.forEach(row -> foldedBefore.merge(row.label(), row.totals().count(), Long::sum));
          }
        });
  }

  /** Those that a run has folded, and those whose numbers mean nothing. */
  private void findFamilies(Set<String> one, Set<String> other) {
    Map<String, Long> missing = unmatchedByFamily(one, other);
    unmatchedByFamily(other, one)
        .forEach(
            (family, added) -> {
              if (Math.min(added, missing.getOrDefault(family, 0L)) >= IDS) {
                families.add(family);
              }
            });
    Stream.concat(one.stream(), other.stream())
        .filter(path -> RangePaths.last(path).contains(Text.ANY_NUMBER))
        .forEach(families::add);
  }

  /** Not if most of them do match, as when a test has other parameters. */
  private static Map<String, Long> unmatchedByFamily(Set<String> paths, Set<String> others) {
    List<String> outermost = paths.stream().filter(path -> RangePaths.outer(path) == null).toList();
    Map<String, Long> unmatched =
        outermost.stream()
            .filter(path -> !others.contains(path))
            .collect(groupingBy(Text::withoutNumbers, HashMap::new, counting()));
    outermost.stream()
        .filter(others::contains)
        .forEach(path -> unmatched.merge(Text.withoutNumbers(path), -1L, Long::sum));
    return unmatched;
  }

  private Set<String> paths(Map<String, List<SiteRow>> run) {
    return run.keySet().stream()
        .filter(path -> !path.equals(OUTSIDE))
        .flatMap(path -> RangePaths.around(inFamilies(path)).stream())
        .collect(toSet());
  }

  private String inFamilies(String path) {
    String outer = RangePaths.outer(path);
    String around = outer == null ? null : inFamilies(outer);
    String name = outer == null ? path : RangePaths.last(path);
    String family = RangePaths.join(around, Text.withoutNumbers(name));
    return families.contains(family) ? family : RangePaths.join(around, name);
  }

  /**
   * Whether most of the work in the ranges that only this run has is no new work: the other run has
   * far more of it outside ranges than this one.
   */
  private boolean hasNamedOldWork(
      Map<String, List<SiteRow>> run, Set<String> otherPaths, Map<String, List<SiteRow>> other) {
    Map<Object, Long> unmatched =
        counts(
            run.keySet().stream()
                .filter(path -> !path.equals(OUTSIDE))
                .filter(path -> !otherPaths.contains(RangePaths.around(inFamilies(path)).get(0)))
                .flatMap(path -> run.getOrDefault(path, List.of()).stream())
                .toList());
    Map<Object, Long> outside = counts(run.getOrDefault(OUTSIDE, List.of()));
    Map<Object, Long> otherOutside = counts(other.getOrDefault(OUTSIDE, List.of()));
    long oldLessNew = 0;
    for (Map.Entry<Object, Long> work : unmatched.entrySet()) {
      long there = otherOutside.getOrDefault(work.getKey(), 0L);
      long fewer = there - outside.getOrDefault(work.getKey(), 0L);
      boolean old = 2 * fewer > there && MOST_GROWTH * fewer >= work.getValue();
      oldLessNew += old ? work.getValue() : -work.getValue();
    }
    return !unmatched.isEmpty() && oldLessNew >= 0;
  }

  private static Map<Object, Long> counts(List<SiteRow> rows) {
    Map<Object, Long> counts = new HashMap<>();
    rows.forEach(row -> counts.merge(Matching.work(row), row.totals().count(), Long::sum));
    return counts;
  }

  private String place(String path) {
    List<String> around = RangePaths.around(inFamilies(path));
    String outermost = around.get(0);
    if (path.equals(OUTSIDE) || dissolved.contains(outermost)) {
      return note(OUTSIDE, Status.COMPARED);
    }
    for (String range : around) {
      if (range.endsWith(RangePaths.WARM_UP)) {
        return note(range, Status.WARM_UP);
      }
    }
    if (!isInBoth(outermost)) {
      boolean added = later.contains(outermost);
      boolean folded = isOthers(outermost) || (added ? earlier : later).contains(Text.OTHERS);
      return note(outermost, folded ? Status.FOLDED : added ? Status.ADDED : Status.MISSING);
    }
    List<String> shared = around.stream().takeWhile(this::isInBoth).toList();
    shared.forEach(range -> note(range, Status.COMPARED));
    return shared.get(shared.size() - 1);
  }

  private boolean isInBoth(String path) {
    return earlier.contains(path) && later.contains(path) && !isOthers(path);
  }

  private static boolean isOthers(String path) {
    return RangePaths.last(path).equals(Text.OTHERS);
  }

  private String note(String place, Status status) {
    places.put(place, status);
    return place;
  }
}
