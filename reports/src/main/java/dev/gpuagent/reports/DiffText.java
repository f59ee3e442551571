package dev.gpuagent.reports;

import static dev.gpuagent.reports.Verdict.signed;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Change;
import dev.gpuagent.analysis.diff.Cost;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Diff.SiteChange;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.analysis.diff.MeasureChange;
import dev.gpuagent.analysis.diff.RangeChange;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The comparison of two runs for a terminal. */
public final class DiffText {
  private static final int MOST_SITES = 40;

  private final Diff diff;
  private final ShortNames kernels;
  private final Verdict verdict;
  private final Page page;

  private DiffText(Diff diff, PrintWriter out) {
    this.diff = diff;
    kernels = DiffData.shortNames(diff);
    verdict = new Verdict(diff, Text::printable);
    page = new Page(out);
  }

  public static void write(Diff diff, PrintWriter out) {
    DiffText text = new DiffText(diff, out);
    text.verdict();
    if (diff.gate() != null) {
      text.page.blank();
    }
    text.ranges(Status.MISSING);
    text.ranges(Status.ADDED);
    text.figures();
  }

  /** What the gate decided, if there is one, to go beside another format. */
  public static void verdict(Diff diff, PrintWriter out) {
    new DiffText(diff, out).verdict();
  }

  static void figures(Diff diff, PrintWriter out) {
    new DiffText(diff, out).figures();
  }

  /** It is never wrapped, so that the first line is all that a script needs. */
  private void verdict() {
    verdict.headline().ifPresent(page::unbroken);
    verdict.incomplete().forEach(page::line);
    if (verdict.listsRegressions()) {
      Prose.first(Verdict.MOST_REGRESSIONS, diff.regressions())
          .forEach(regression -> page.hang("- ", verdict.describe(regression)));
      Verdict.more(diff.regressions(), Verdict.MOST_REGRESSIONS).ifPresent(page::line);
    }
    verdict.remarks().forEach(page::line);
  }

  private void ranges(Status status) {
    List<String> names = verdict.names(status);
    if (!names.isEmpty()) {
      page.line(Verdict.heading(status) + ":");
      Prose.first(Verdict.MOST_RANGES, names).forEach(name -> page.hang("  ", name));
      Verdict.more(names, Verdict.MOST_RANGES).ifPresent(page::line);
      page.blank();
    }
  }

  private void figures() {
    wholeRun();
    if (diff.grouping() != Grouping.RANGE && !diff.ranges(Status.COMPARED).isEmpty()) {
      comparedRanges();
    }
    sitesAndGroups();
    Caveats.of(diff.before(), false).forEach(caveat -> page.line("Before: " + caveat));
    Caveats.of(diff.after(), false).forEach(caveat -> page.line("After: " + caveat));
  }

  private void comparedRanges() {
    List<RangeChange> ranges =
        diff.ranges().stream()
            .filter(range -> range.status() == Status.COMPARED)
            .sorted(Comparator.comparing(range -> !range.regressed()))
            .toList();
    changes(RangeChange::change, false)
        .text("range", range -> requireNonNullElse(range.name(), "(outside ranges)"))
        .print(Prose.first(Verdict.MOST_RANGES, ranges), page);
    Verdict.more(ranges, Verdict.MOST_RANGES).ifPresent(page::line);
    page.blank();
  }

  private void wholeRun() {
    List<MeasureChange> known =
        diff.measures().stream()
            .filter(row -> row.before() != null || row.after() != null)
            .toList();
    new Table<MeasureChange>()
        .number("before", row -> value(row.measure(), row.before(), row.errorBefore()))
        .number("after", row -> value(row.measure(), row.after(), row.errorAfter()))
        .number("change", row -> signed(row.growthPercent()))
        .text("the whole run", row -> row.measure().title)
        .print(known, page);
    if (!diff.findings().isEmpty()) {
      page.heading("Findings that came or went:");
    }
    for (Diff.FindingChange change : diff.findings()) {
      page.hang(change.came() ? "  came  " : "  went  ", Prose.headline(change.finding()));
    }
    page.blank();
  }

  private void sitesAndGroups() {
    boolean energy = diff.before().hasEnergy() || diff.after().hasEnergy();
    List<SiteChange> sites =
        new ArrayList<>(
            Prose.first(
                MOST_SITES,
                diff.sites().stream()
                    .sorted(Comparator.comparing(site -> !site.regressed()))
                    .toList()));
    SiteRow.Label total = new SiteRow.Label("", OperationKind.OTHER, "total");
    sites.add(new SiteChange(total, null, diff.total(), false));
    changes(SiteChange::change, energy)
        .text(
            "kernel",
            site -> site.label().equals(total) ? total.name() : kernels.of(site.label().name()))
        .site(site -> site.label().site())
        .print(sites, page);
    Verdict.more(diff.sites(), MOST_SITES).ifPresent(page::line);
    Grouping by = diff.grouping();
    if (by != null) {
      page.blank();
      changes(Diff.GroupChange::change, energy && by != Grouping.CALL)
          .text(
              by == Grouping.CALL ? "host time in" : by.label(),
              group ->
                  (by == Grouping.KERNEL ? kernels.of(group.name()) : group.name())
                      + (group.straggler() ? " (straggler)" : ""))
          .print(diff.groups(), page);
    }
  }

  private static <T> Table<T> changes(Function<T, Change> of, boolean energy) {
    Table<T> table =
        new Table<T>()
            .number("before", row -> time(of.apply(row).before()))
            .number("after", row -> time(of.apply(row).after()))
            .number("change", of.andThen(DiffText::growth))
            .number("count", of.andThen(fromTo(cost -> Prose.count(cost.count(), cost.missing()))));
    Function<Cost, String> joules =
        cost -> Prose.joulesWithError(cost.joules(), cost.errorJoules());
    return energy ? table.number("energy", of.andThen(fromTo(joules))) : table;
  }

  private static Function<Change, String> fromTo(Function<Cost, String> cell) {
    return change ->
        Stream.of(change.before(), change.after()).map(cell).distinct().collect(joining(" -> "));
  }

  private static String time(Cost cost) {
    return cost.count() == 0 ? "-" : Units.time(cost.gpuNs());
  }

  private static String value(Measure measure, @Nullable Double value, @Nullable Double error) {
    return measure == Measure.ENERGY
        ? Prose.joulesWithError(value, error)
        : Prose.optional(value, known -> Verdict.value(measure, known));
  }

  private static String growth(Change change) {
    if (change.before().isAbsent() == change.after().isAbsent()) {
      return signed(change.growthPercent());
    }
    return change.before().isAbsent() ? "new" : "gone";
  }
}
