package dev.gpuagent.reports;

import static dev.gpuagent.reports.Prose.first;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Units;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The part of the text report that says why the device was idle, and what to change. */
record AdviceText(Profile profile, Page page) {
  private static final int IDLE_ROWS = 10;
  private static final int IDLE_LINES = 3;
  private static final int SUMMARY_CAUSES = 3;
  private static final int CALLERS = 5;

  void helper() {
    Helper helper = profile.helper();
    if (helper != null) {
      page.heading(Prose.helper(helper));
      for (Helper.Caller caller : first(CALLERS, helper.callers())) {
        page.hang("%7s  ".formatted(Units.time(caller.gpuNs())), caller.site());
      }
    }
  }

  void idleInBrief() {
    boolean whole = profile.diagnosed() >= profile.operations();
    long idleNs = whole ? profile.idleNs() : profile.allIdleNs();
    long seenLaterNs = profile.idleNs() - profile.startUpNs();
    if (profile.idleNs() == 0 || idleNs < profile.wallNs() / 10 || (!whole && seenLaterNs == 0)) {
      return;
    }
    // Start-up is seen whole. What was seen of the rest speaks for all of it.
    double scale = whole ? 1 : (double) (idleNs - profile.startUpNs()) / seenLaterNs;
    Map<IdleTime.Cause, Long> causes = new EnumMap<>(IdleTime.Cause.class);
    for (IdleTime idle : profile.idle()) {
      long ns = Math.round((idle.reason().startUp() ? 1 : scale) * idle.nanoseconds());
      causes.merge(idle.reason().cause(), ns, Long::sum);
    }
    String shares =
        causes.entrySet().stream()
            .sorted(Map.Entry.<IdleTime.Cause, Long>comparingByValue().reversed())
            .limit(SUMMARY_CAUSES)
            .map(cause -> Units.percent(cause.getValue(), idleNs) + " " + words(cause.getKey()))
            .collect(joining(", "));
    page.line(
        "Idle for %s since the first GPU call: %s%s"
            .formatted(Units.time(idleNs), whole ? "" : "about ", shares));
  }

  private static String words(IdleTime.Cause cause) {
    return cause.label().replace('-', ' ').replace("java", "Java").replace("gc", "GC");
  }

  void idle() {
    long idleNs = profile.idleNs();
    if (idleNs == 0) {
      return;
    }
    String scope =
        profile.diagnosed() < profile.operations() ? "on the timeline" : "since the first GPU call";
    page.heading("Why the device was idle (" + Units.time(idleNs) + " " + scope + "):");
    for (IdleTime idle : first(IDLE_ROWS, profile.idle())) {
      long ns = idle.nanoseconds();
      String figures = "%7s %6s  ".formatted(Units.time(ns), Units.percent(ns, idleNs));
      page.hang(figures, idle.reason().describe());
      first(IDLE_LINES, idle.lines()).forEach(line -> line(figures.length(), line));
    }
  }

  void findings(List<Finding> findings) {
    int all = profile.findings().size();
    if (!findings.isEmpty()) {
      String some = " (" + findings.size() + " of " + all + " findings)";
      page.heading("What to change" + (findings.size() < all ? some : "") + ":");
    }
    for (int i = 0; i < findings.size(); i++) {
      Finding finding = findings.get(i);
      List<Finding.Line> lines = finding.lines();
      page.line((i + 1) + ". " + Prose.headline(finding));
      page.hang("   ", finding.evidence());
      if (lines.size() > 1 || lines.stream().anyMatch(line -> !line.note().isEmpty())) {
        lines.forEach(line -> line(3, line));
      }
      page.hang("   ", "Fix: " + finding.advice());
    }
  }

  private void line(int indent, Finding.Line line) {
    String time = line.nanoseconds() == 0 ? "" : Units.time(line.nanoseconds());
    page.hang(
        " ".repeat(indent) + "%7s  ".formatted(time), (line.frame() + " " + line.note()).strip());
  }
}
