package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Matches the cases of a parameterized test, such as {@code blur[2]}. Their numbers shift when one
 * is added, removed or moved, so their work must tell which is which.
 */
final class Cases {
  private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\[\\d{1,9}]){1,8}");
  private static final Pattern NUMBER = Pattern.compile("\\d+");
  private static final String REMOVED = " (removed)";

  /** Against the logarithm of the change in time. */
  private static final double OTHER_WORK = 100;

  private static final double OTHER_COUNTS = 10;

  /** A case that has changed by less is where it was. */
  private static final double UNCHANGED = 0.05;

  /** Past that, the cases match by their numbers. */
  private static final long MOST_STEPS = 4_000_000;

  private final Map<String, String> laterNames = new HashMap<>();

  /** Its counts are by kernel or copy, and size. */
  private record Case(String name, Map<Object, Long> counts, long gpuNs) {
    double distanceTo(Case other) {
      double work = counts.keySet().equals(other.counts.keySet()) ? OTHER_COUNTS : OTHER_WORK;
      return (counts.equals(other.counts) ? 0 : work)
          + Math.abs(Math.log((1.0 + (double) gpuNs) / (1.0 + (double) other.gpuNs)));
    }
  }

  Cases(Profile earlier, Profile later) {
    Map<String, List<Case>> laterTests = byTest(later);
    byTest(earlier)
        .forEach((test, before) -> match(before, laterTests.getOrDefault(test, List.of())));
  }

  /** A path of the earlier run, with the number that its case has in the later one. */
  String asLater(String path) {
    String outermost = RangePaths.around(path).get(0);
    return laterNames.getOrDefault(outermost, outermost) + path.substring(outermost.length());
  }

  private void match(List<Case> before, List<Case> after) {
    boolean hasGrown = before.size() <= after.size();
    List<Case> fewer = hasGrown ? before : after;
    List<Case> more = hasGrown ? after : before;
    boolean hasAsMany = fewer.size() == more.size();
    if (fewer.isEmpty() || (!hasAsMany && lastName(fewer).equals(lastName(more)))) {
      // A case that is skipped keeps its number.
      return;
    }
    Map<Case, Case> partners = hasAsMany ? byNumber(fewer, more) : align(fewer, more);
    if (partners.size() < fewer.size()) {
      return;
    }
    partners.putAll(moved(fewer, more, partners));
    after.forEach(taken -> laterNames.put(taken.name, taken.name + REMOVED));
    partners.forEach(
        (one, other) ->
            laterNames.put((hasGrown ? one : other).name, (hasGrown ? other : one).name));
  }

  private static Map<Case, Case> byNumber(List<Case> fewer, List<Case> more) {
    Map<String, Case> others = more.stream().collect(toMap(Case::name, each -> each));
    return fewer.stream()
        .filter(each -> others.containsKey(each.name))
        .collect(toMap(each -> each, each -> others.get(each.name)));
  }

  private static String lastName(List<Case> cases) {
    return cases.get(cases.size() - 1).name;
  }

  /**
   * New partners for the cases that are unlike theirs, by their counts and then their times. None
   * unless each finds its counts: any other change may be a regression.
   */
  private static Map<Case, Case> moved(
      List<Case> fewer, List<Case> more, Map<Case, Case> partners) {
    Set<Case> settled = new HashSet<>(partners.keySet());
    settled.removeIf(each -> each.distanceTo(requireNonNull(partners.get(each))) > UNCHANGED);
    Map<Object, List<Case>> open = byCounts(fewer, settled);
    Map<Object, List<Case>> free =
        byCounts(more, settled.stream().map(partners::get).collect(toSet()));
    Map<Case, Case> moved = new HashMap<>();
    open.forEach(
        (counts, cases) -> moved.putAll(align(cases, free.getOrDefault(counts, List.of()))));
    return settled.size() + moved.size() == fewer.size() ? moved : Map.of();
  }

  /** The quickest first. */
  private static Map<Object, List<Case>> byCounts(List<Case> cases, Set<Case> without) {
    return cases.stream()
        .filter(each -> !without.contains(each))
        .sorted(Comparator.comparingLong(Case::gpuNs))
        .collect(groupingBy(Case::counts));
  }

  /** Gives each of the fewer cases one of the others, in order and with the least change in all. */
  private static Map<Case, Case> align(List<Case> fewer, List<Case> more) {
    int surplus = more.size() - fewer.size();
    Map<Case, Case> partners = new HashMap<>();
    if (surplus < 0 || (long) fewer.size() * surplus > MOST_STEPS) {
      return partners;
    }
    // The least change for the cases from i on, once so many of the others have been passed over.
    double[][] least = new double[fewer.size() + 1][surplus + 1];
    for (int i = fewer.size() - 1; i >= 0; i--) {
      for (int passed = surplus; passed >= 0; passed--) {
        double paired = fewer.get(i).distanceTo(more.get(i + passed)) + least[i + 1][passed];
        least[i][passed] = passed < surplus ? Math.min(paired, least[i][passed + 1]) : paired;
      }
    }
    for (int i = 0, passed = 0; i < fewer.size(); i++) {
      while (fewer.get(i).distanceTo(more.get(i + passed)) + least[i + 1][passed]
          > least[i][passed]) {
        passed++;
      }
      partners.put(fewer.get(i), more.get(i + passed));
    }
    return partners;
  }

  /** None if the run has folded some names, as any case may be among those. */
  private static Map<String, List<Case>> byTest(Profile run) {
    Map<String, List<SiteRow>> outermost =
        RangeRows.split(run.sites(), path -> RangePaths.around(path).get(0));
    Map<String, List<Case>> tests = new HashMap<>();
    outermost.forEach(
        (name, rows) -> {
          Matcher numbered = NUMBERED.matcher(name);
          if (numbered.matches() && !outermost.containsKey(Text.OTHERS)) {
            tests
                .computeIfAbsent(numbered.group(1), test -> new ArrayList<>())
                .add(new Case(name, Matching.countsBySize(rows), Cost.of(rows).gpuNs()));
          }
        });
    tests.values().forEach(cases -> cases.sort(Comparator.comparing(each -> padded(each.name))));
    return tests;
  }

  private static String padded(String name) {
    return NUMBER.matcher(name).replaceAll(Cases::padded);
  }

  private static String padded(MatchResult number) {
    return "0".repeat(Math.max(0, 9 - number.group().length())) + number.group();
  }
}
