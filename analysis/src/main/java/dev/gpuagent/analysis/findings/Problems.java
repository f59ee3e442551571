package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one finding of the drafts that one change would mend. */
final class Problems {
  private static final long MINOR_NS = 5_000_000;
  private static final int LINES = 8;

  private Problems() {}

  /** In order of rank. The evidence of each ends with {@code scope}. */
  static List<Finding> of(
      List<Draft> drafts,
      long activeNs,
      long wallNs,
      String scope,
      Function<CallPath, @Nullable String> caller) {
    Map<List<Object>, List<Draft>> problems = new LinkedHashMap<>();
    for (Draft draft :
        drafts.stream().sorted(Comparator.comparingLong(Draft::costNs).reversed()).toList()) {
      problems.computeIfAbsent(keyOf(draft), key -> new ArrayList<>()).add(draft);
    }
    return problems.values().stream()
        .map(problem -> finding(problem, activeNs, wallNs, scope, caller))
        .sorted(Finding.BY_RANK)
        .toList();
  }

  /** A habit is mended for a whole method at once, and a library's habits by how it is called. */
  private static List<Object> keyOf(Draft draft) {
    String libraryAdvice = libraryAdvice(draft);
    if (libraryAdvice != null) {
      return List.of(libraryAdvice, draft.place().method());
    }
    return switch (draft.rule()) {
      case THROTTLED -> List.of(draft.rule());
      case IDLE_GAP -> List.of(draft);
      default ->
          List.of(draft.rule(), draft.place().site() == null ? draft : draft.place().method());
    };
  }

  private static @Nullable String libraryAdvice(Draft draft) {
    String advice = draft.rule().libraryAdvice;
    return advice == null || draft.place().entry() == null
        ? null
        : advice.formatted(draft.place().entry());
  }

  private static Finding finding(
      List<Draft> problem,
      long activeNs,
      long wallNs,
      String scope,
      Function<CallPath, @Nullable String> caller) {
    Draft chief = problem.get(0);
    long costNs = Math.min(wallNs, problem.stream().mapToLong(Draft::costNs).sum());
    boolean minor =
        chief.minor() == null
            ? costNs < MINOR_NS || costNs < Math.min(activeNs, wallNs) / 100
            : problem.stream().allMatch(draft -> Boolean.TRUE.equals(draft.minor()));
    String libraryAdvice = libraryAdvice(chief);
    return new Finding(
        chief.rule().label(),
        chief.place().site(),
        costNs,
        problem.stream().anyMatch(Draft::upperBound),
        evidence(problem, libraryAdvice != null) + scope,
        requireNonNullElse(libraryAdvice, chief.advice()),
        lines(problem, caller),
        minor,
        chief.idle());
  }

  private static String evidence(List<Draft> problem, boolean inLibrary) {
    Draft chief = problem.get(0);
    String evidence =
        (inLibrary ? "In the library behind " + chief.place().entry() + ": " : "")
            + chief.evidence();
    String otherRules =
        problem.stream()
            .map(Draft::rule)
            .distinct()
            .skip(1)
            .map(Rule::label)
            .collect(joining(", "));
    long otherLines = problem.stream().map(draft -> draft.place().site()).distinct().count() - 1;
    return evidence
        + (otherRules.isEmpty() ? "" : " The cost includes its " + otherRules + ".")
        + (otherLines == 0
            ? ""
            : " The same goes for " + Text.counted(otherLines, "more line", "more lines") + ".");
  }

  private static List<Finding.Line> lines(
      List<Draft> problem, Function<CallPath, @Nullable String> caller) {
    Map<String, Finding.Line> lines = new LinkedHashMap<>();
    for (Draft draft : problem) {
      for (Finding.Line line : draft.lines()) {
        lines.merge(line.frame(), line, Finding.Line::plus);
      }
    }
    Map<String, Finding.Line> leading = new LinkedHashMap<>();
    for (Draft draft : problem) {
      lead(draft.place().library(), "in the library", leading);
      draft.paths().forEach(path -> lead(caller.apply(path), "leads there", leading));
    }
    leading.keySet().removeAll(lines.keySet());
    return Stream.concat(
            lines.values().stream().limit(LINES), leading.values().stream().limit(LINES))
        .toList();
  }

  private static void lead(@Nullable String frame, String note, Map<String, Finding.Line> lines) {
    if (frame != null) {
      lines.putIfAbsent(frame, new Finding.Line(frame, 0, note));
    }
  }
}
