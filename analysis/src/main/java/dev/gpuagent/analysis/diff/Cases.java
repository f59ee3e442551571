package dev.gpuagent.analysis.diff;

import static java.util.stream.Collectors.groupingBy;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    if (before.size() == after.size()) {
      matchMoved(before, after);
    } else if (after.isEmpty() || lastName(before).equals(lastName(after))) {
      // A case that is skipped keeps its number.
      return;
    } else if (before.size() < after.size()) {
      align(before, after).forEach(laterNames::put);
    } else {
      Map<String, String> kept = align(after, before);
      if (!kept.isEmpty()) {
        after.forEach(taken -> laterNames.put(taken.name, taken.name + REMOVED));
      }
      kept.forEach((later, earlier) -> laterNames.put(earlier, later));
    }
  }

  private static String lastName(List<Case> cases) {
    return cases.get(cases.size() - 1).name;
  }

  /** Only if each case is still there: any other change may be a regression. */
  private void matchMoved(List<Case> before, List<Case> after) {
    Map<Object, List<Case>> left = after.stream().collect(groupingBy(Case::counts));
    Map<String, String> moved = new HashMap<>();
    for (Case each : before) {
      List<Case> alike = left.getOrDefault(each.counts, List.of());
      if (alike.isEmpty()) {
        return;
      }
      moved.put(each.name, alike.remove(0).name);
    }
    laterNames.putAll(moved);
  }

  /** Gives each of the fewer cases one of the others, in order and with the least change in all. */
  private static Map<String, String> align(List<Case> fewer, List<Case> more) {
    int surplus = more.size() - fewer.size();
    Map<String, String> partners = new HashMap<>();
    if ((long) fewer.size() * surplus > MOST_STEPS) {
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
      partners.put(fewer.get(i).name, more.get(i + passed).name);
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
