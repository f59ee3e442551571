package dev.gpuagent.reports;

import static dev.gpuagent.model.Units.time;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Change;
import dev.gpuagent.analysis.diff.Cost;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Diff.SiteChange;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.analysis.diff.MeasureChange;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The comparison of two runs for a terminal. */
public final class DiffText {
  private final Diff diff;
  private final ShortNames kernels;
  private final Page page;

  /** Every text begins by naming the runs that are not complete. */
  private DiffText(Diff diff, PrintWriter out) {
    this.diff = diff;
    kernels = DiffData.shortNames(diff);
    page = new Page(out);
    Caveats.incomplete("The earlier run's figures", diff.before()).ifPresent(page::line);
    Caveats.incomplete("The later run's figures", diff.after()).ifPresent(page::line);
  }

  public static void write(Diff diff, PrintWriter out) {
    DiffText text = new DiffText(diff, out);
    text.wholeRun();
    text.sitesAndGroups();
    Caveats.of(diff.before(), false).forEach(caveat -> text.page.line("Before: " + caveat));
    Caveats.of(diff.after(), false).forEach(caveat -> text.page.line("After: " + caveat));
    if (diff.gate() != null) {
      text.page.blank();
    }
    text.verdict();
  }

  /** What the gate decided, if there is one, to go beside another format. */
  public static void verdict(Diff diff, PrintWriter out) {
    new DiffText(diff, out).verdict();
  }

  private void verdict() {
    Gate gate = diff.gate();
    if (gate == null) {
      return;
    } else if (diff.unjudgeable() != null) {
      page.unbroken(
          "Failed: " + Text.printable(diff.unjudgeable()) + ", so the runs cannot be compared.");
      return;
    }
    String limit = BigDecimal.valueOf(gate.percent()).stripTrailingZeros().toPlainString() + "%";
    List<SiteChange> regressed = diff.sites().stream().filter(SiteChange::regressed).toList();
    if (!diff.failed()) {
      String gated = gate.on().stream().sorted().map(on -> on.title).collect(joining(", "));
      page.line("Passed: no growth over " + limit + " in " + gated + " stands out from the noise.");
    } else if (diff.totalRegressed() || !regressed.isEmpty()) {
      page.line("Regression: GPU time grew by more than " + limit + ":");
      if (diff.totalRegressed()) {
        page.hang("  ", growth(diff.total()) + " in all");
      }
      for (SiteChange site : regressed) {
        String where = kernels.of(site.label().name()) + " at " + Prose.site(site.label().site());
        page.hang("  ", growth(site.change()) + " in " + where);
      }
    }
    diff.measures().forEach(change -> remark(change, limit));
  }

  private void remark(MeasureChange change, String limit) {
    Measure measure = change.measure();
    String growth = signed(change.growthPercent());
    if (change.regressed() && measure != Measure.GPU) {
      page.line("Regression: " + measure.title + " grew by more than " + limit + ": " + growth);
    } else if (change.gated() && change.before() == null) {
      page.line("Not judged: the earlier run has no figure for " + measure.title + ".");
    } else if (change.overLimit() && !diff.failed() && measure != Measure.IDLE) {
      String why =
          change.gated()
              ? "and these two runs cannot tell whether that is noise or a regression."
              : "which only --on " + measure.label() + " gates.";
      page.line("But " + measure.title + " changed by " + growth + ", " + why);
    }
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
    List<SiteChange> sites = new ArrayList<>(diff.sites());
    SiteRow.Label total = new SiteRow.Label("", OperationKind.OTHER, "total");
    sites.add(new SiteChange(total, null, diff.total(), false));
    changes(SiteChange::change, energy)
        .text(
            "kernel",
            site -> site.label().equals(total) ? total.name() : kernels.of(site.label().name()))
        .site(site -> site.label().site())
        .print(sites, page);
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
    return switch (measure) {
      case ENERGY -> Prose.joulesWithError(value, error);
      case MEMORY -> Prose.optional(value, bytes -> Units.bytes((long) bytes));
      default -> Prose.optional(value, Units::time);
    };
  }

  private static String growth(Change change) {
    if (change.before().isAbsent() == change.after().isAbsent()) {
      return signed(change.growthPercent());
    }
    return change.before().isAbsent() ? "new" : "gone";
  }

  private static String signed(@Nullable Double percent) {
    return Prose.optional(percent, value -> String.format(Locale.ROOT, "%+.1f%%", value));
  }
}
