package dev.gpuagent.reports;

import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;

/** Sentences and names that several reports share. */
final class Prose {
  static final String NO_TIMELINE =
      "There are no findings or causes of idle time without the timeline.";

  private Prose() {}

  /** Breaks lines at spaces only, which leaves call sites whole. */
  static void wrap(PrintWriter out, String indent, String text) {
    wrap(out, indent, indent.isEmpty() ? "  " : indent, text);
  }

  /** Wraps the text in a column to the right of {@code lead}. */
  static void hang(PrintWriter out, String lead, String text) {
    wrap(out, lead, " ".repeat(lead.length()), text);
  }

  private static void wrap(PrintWriter out, String first, String continued, String text) {
    String margin = first;
    String lines =
        WordUtils.wrap(Text.printable(text), Table.WIDTH - continued.length(), "\n", false);
    for (String line : lines.lines().toList()) {
      int room = Math.max(0, Table.WIDTH - line.length());
      if (margin.length() > room && !margin.isBlank()) {
        out.println(margin.stripTrailing());
        margin = continued;
      }
      out.println(StringUtils.left(margin, room) + line);
      margin = continued;
    }
  }

  static String site(@Nullable String site) {
    return site == null ? "(unattributed)" : site;
  }

  /** Shortens a kernel's name, which in C++ can fill a screen. Other formats keep it whole. */
  static String shortName(String name, int width) {
    String printable = Text.printable(name);
    if (printable.length() > width) {
      printable = printable.replaceFirst("^void ", "");
    }
    return StringUtils.abbreviate(printable, width);
  }

  static String optional(@Nullable Number value, DoubleFunction<String> unit) {
    return value == null ? "-" : unit.apply(value.doubleValue());
  }

  static String joulesWithError(Totals totals) {
    return joulesWithError(totals.joules(), totals.errorJoules());
  }

  static String joulesWithError(@Nullable Double joules, @Nullable Double error) {
    if (joules == null || error == null) {
      return "-";
    }
    return Units.joules(joules)
        + " +-"
        + (error < 9.99 * joules
            ? (long) Math.ceil(100 * error / joules) + "%"
            : Units.joules(error));
  }

  /** Stands for the stack of idle time that has none. */
  static String stackless(IdleTime idle) {
    String site =
        idle.reason().nextSite() != null ? idle.reason().nextSite() : idle.reason().site();
    return site == null ? "(no stack)" : "(no stack) before " + site;
  }

  static String headline(Finding finding) {
    return finding.rule()
        + (finding.costNs() == 0 ? "" : ", " + Units.time(finding.costNs()))
        + ", at "
        + site(finding.chiefFrame());
  }

  static String helper(Helper helper) {
    // A nested class's name has a dollar sign, which a shell would expand.
    String quote = helper.skip().contains("$") ? "'" : "\"";
    return "The call sites are in %s. With --skip %s, a report shows its callers:"
        .formatted(helper.name(), quote + helper.skip() + quote);
  }

  static String groupName(Group group) {
    return group.name()
        + (group.program() == null ? "" : " " + group.program())
        + (group.straggler()
            ? " (straggler)"
            : group.slowestProcess() != null ? " (straggler: " + group.slowestProcess() + ")" : "");
  }

  /** What a reader must know before trusting the figures. */
  static List<String> caveats(Profile profile) {
    List<String> caveats = new ArrayList<>();
    if (!profile.window().isAll()) {
      caveats.add("These figures cover the run " + profile.window().describe() + ".");
    }
    if (!profile.complete() && profile.faults().isEmpty()) {
      caveats.add("The trace is cut: it has no end marker. These figures cover it up to the cut.");
    }
    for (Profile.Missing missing : profile.missing()) {
      caveats.add(
          missing.kind() == Loss.Kind.FAULT
              ? "The recording is not complete: " + missing.reason()
              : missing.count() + " " + missing.kind().label() + ": " + missing.reason());
    }
    if (profile.sites().stream().anyMatch(row -> row.missing() > 0)) {
      caveats.add("[partial]: the line launched more than its row holds, for the reasons above.");
    }
    if (profile.sites().stream().anyMatch(row -> Text.OTHERS.equals(row.label().site()))) {
      caveats.add(
          "(others): work past a limit. It may hold part of other rows' work, which a larger memory= avoids.");
    }
    if (!profile.withoutTimeline().isEmpty()) {
      caveats.add(
          "No timeline "
              + profile.withoutTimeline().stream()
                  .map(Window::describe)
                  .collect(Collectors.joining(" and "))
              + ": only the totals were kept, to stay within disk=.");
    }
    if (profile.isEstimated()) {
      caveats.add(
          "These figures are estimates, as --from or --to falls into that time. Its counts and bytes are shared out by GPU time.");
    }
    if (profile.omitted() > 0) {
      caveats.add(Text.omitted(profile.omitted()));
    }
    if (profile.diagnosed() < profile.operations()) {
      caveats.add(
          profile.diagnosed() == 0
              ? NO_TIMELINE
              : "Findings and causes of idle time rest on %s of the %s operations."
                  .formatted(profile.diagnosed(), profile.operations()));
    }
    for (String prefix : profile.unmatchedApp()) {
      caveats.add("No call site is under the app prefix " + prefix + ".");
    }
    if (profile.sites().stream().anyMatch(row -> row.timing() == Timing.CUDA_EVENTS)) {
      caveats.add(
          "[events]: timed with CUDA events, not CUPTI, so each time includes some of the launch.");
    }
    if (profile.sites().stream().anyMatch(row -> row.timing() == Timing.SPAN)) {
      caveats.add(
          "[span]: the time from before a library call's first kernel until after its last.");
    }
    return caveats;
  }
}
