package dev.gpuagent.reports;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.analysis.diff.MeasureChange;
import dev.gpuagent.analysis.diff.RangeChange;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.analysis.diff.Regression;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the gate decided, in the words that text and Markdown share. */
final class Verdict {
  static final int MOST_REGRESSIONS = 10;
  static final int MOST_RANGES = 20;
  private static final int MOST_DOUBTS = 3;

  private final Diff diff;
  private final ShortNames kernels;
  private final UnaryOperator<String> quote;

  /** All of the user's text goes through {@code quote}. */
  Verdict(Diff diff, UnaryOperator<String> quote) {
    this.diff = diff;
    this.quote = quote;
    kernels = DiffData.shortNames(diff);
  }

  /** Empty without a gate. It begins with one word and a colon. */
  Optional<String> headline() {
    Gate gate = diff.gate();
    List<Regression> regressions = diff.regressions();
    if (gate == null) {
      return Optional.empty();
    } else if (diff.unjudgeable() != null) {
      return Optional.of("Failed: " + diff.unjudgeable() + ", so the runs cannot be compared.");
    } else if (!regressions.isEmpty()) {
      String more = regressions.size() > 1 ? ", and " + (regressions.size() - 1) + " more" : "";
      return Optional.of(
          "Regression: "
              + describe(regressions.get(0))
              + more
              + ". The limit is "
              + limit(gate)
              + ".");
    }
    return Optional.of(
        "Passed: no clear growth over %s in %s%s."
            .formatted(
                limit(gate),
                gate.on().stream().sorted().map(on -> on.title).collect(joining(" or ")),
                gate.judgesRanges() ? rangeCounts() : ""));
  }

  /** Whether there is more to say of them than the headline does. */
  boolean listsRegressions() {
    return diff.regressions().size() > (diff.unjudgeable() == null ? 1 : 0);
  }

  /** The sentences that name a run which is not complete. They hold the user's text unquoted. */
  List<String> incomplete() {
    return Stream.of(
            Caveats.incomplete("The earlier run's figures", diff.before()),
            Caveats.incomplete("The later run's figures", diff.after()))
        .flatMap(Optional::stream)
        .toList();
  }

  String describe(Regression regression) {
    String line = line(regression);
    String range = regression.range();
    return "%s %s (%s -> %s)%s%s"
        .formatted(
            what(regression),
            growth(regression),
            value(regression, regression.before()),
            value(regression, regression.after()),
            range == null ? "" : " in " + quote.apply(range) + ",",
            line.isEmpty() ? "" : " " + line);
  }

  static String what(Regression regression) {
    return switch (regression.reason()) {
      case SLOWER -> "time per operation";
      case MORE_OPERATIONS -> "operations";
      case TOTAL -> regression.measure().title;
    };
  }

  static String growth(Regression regression) {
    return regression.growthPercent() == null ? "grew" : signed(regression.growthPercent());
  }

  /** Empty for a measure of the whole run. */
  String line(Regression regression) {
    SiteRow.Label line = regression.line();
    return line == null
        ? ""
        : (regression.reason() == Regression.Reason.TOTAL ? "most of it by " : "by ")
            + quote.apply(kernels.of(line.name()))
            + " at "
            + quote.apply(Prose.site(line.site()));
  }

  static String value(Regression regression, double value) {
    return regression.reason() == Regression.Reason.MORE_OPERATIONS
        ? Long.toString(Math.round(value))
        : value(regression.measure(), value);
  }

  static String value(Measure measure, double value) {
    return switch (measure) {
      case ENERGY -> Units.joules(value);
      case MEMORY, BYTES -> Units.bytes(Math.round(value));
      default -> Units.time(value);
    };
  }

  static String signed(@Nullable Double percent) {
    return Prose.optional(percent, value -> String.format(Locale.ROOT, "%+.1f%%", value));
  }

  /** Empty if the list is not cut. */
  static Optional<String> more(List<?> all, int shown) {
    return all.size() > shown
        ? Optional.of("... and " + (all.size() - shown) + " more in the JSON.")
        : Optional.empty();
  }

  /** What the gate left out, assumed, or could not tell. */
  List<String> remarks() {
    Gate gate = diff.gate();
    List<String> remarks = new ArrayList<>();
    if (gate == null) {
      return remarks;
    }
    List<RangeChange> doubts = diff.ranges().stream().filter(RangeChange::doubtful).toList();
    if (!doubts.isEmpty() && !diff.failed()) {
      remarks.add(
          "But these two runs cannot tell whether growth over %s is a regression in %s."
              .formatted(limit(gate), names(doubts)));
    }
    diff.measures().forEach(change -> remark(change).ifPresent(remarks::add));
    if (gate.judgesRanges()) {
      remarksOnRanges(remarks);
    }
    return remarks;
  }

  private void remarksOnRanges(List<String> remarks) {
    List<RangeChange> timed = diff.ranges().stream().filter(RangeChange::fixedLength).toList();
    if (!timed.isEmpty()) {
      remarks.add(
          "Judged per round, as a benchmark or a run of fixed length: " + names(timed) + ".");
    }
    if (diff.dissolved() > 0) {
      remarks.add(
          "Judged as work outside ranges, where the other run has it: "
              + Text.counted(diff.dissolved(), "range", "ranges")
              + ". Record both runs with the same ranges to have each judged by itself.");
    }
    if (!diff.ranges(Status.FOLDED).isEmpty()) {
      remarks.add(
          "Not judged, as a run folded the names of ranges: "
              + names(diff.ranges(Status.FOLDED))
              + ".");
    }
  }

  private Optional<String> remark(MeasureChange change) {
    Measure measure = change.measure();
    if (change.gated() && change.before() == null) {
      return Optional.of("Not judged: the earlier run has no figure for " + measure.title + ".");
    } else if (!change.overLimit()
        || diff.failed()
        || measure == Measure.IDLE
        || (change.gated() && Gate.BY_RANGE.contains(measure))) {
      return Optional.empty();
    }
    String why =
        change.gated()
            ? "and these two runs cannot tell whether that is noise or a regression."
            : "which only --on " + measure.label() + " gates.";
    return Optional.of(
        "But " + measure.title + " changed by " + signed(change.growthPercent()) + ", " + why);
  }

  private String names(List<RangeChange> ranges) {
    String unnamed = diff.ranges().size() == 1 ? "the whole run" : "the work outside ranges";
    return Prose.first(MOST_DOUBTS, ranges).stream()
            .map(range -> range.name() == null ? unnamed : quote.apply(range.name()))
            .collect(joining(", "))
        + (ranges.size() > MOST_DOUBTS ? " and " + (ranges.size() - MOST_DOUBTS) + " more" : "");
  }

  /** Those that have this status, in the order of their names. */
  List<String> names(Status status) {
    return diff.ranges(status).stream()
        .map(RangeChange::name)
        .map(Objects::requireNonNull)
        .sorted()
        .map(quote)
        .toList();
  }

  static String heading(Status status) {
    return status == Status.ADDED ? "Only in the later run" : "Missing from the later run";
  }

  private String rangeCounts() {
    int compared = diff.ranges(Status.COMPARED).size();
    String others =
        Stream.of(Status.ADDED, Status.MISSING, Status.FOLDED)
            .filter(status -> !diff.ranges(status).isEmpty())
            .map(status -> ", " + diff.ranges(status).size() + " " + status.label())
            .collect(joining());
    return compared == 0 && others.isEmpty()
        ? ""
        : " (" + Text.counted(compared, "range", "ranges") + " compared" + others + ")";
  }

  private static String limit(Gate gate) {
    return BigDecimal.valueOf(gate.percent()).stripTrailingZeros().toPlainString() + "%";
  }
}
