package dev.gpuagent.reports;

import static dev.gpuagent.reports.Prose.first;

import dev.gpuagent.analysis.Bound;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.findings.Digest;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Units;
import java.util.List;

/** The part of the text report that says why the device was idle, and what to change. */
record AdviceText(Profile profile, Page page) {
  private static final int IDLE_ROWS = 10;
  private static final int IDLE_LINES = 3;
  private static final int DIGEST_LINES = 3;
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

  void idleInBrief(BoundText text) {
    Bound bound = text.bound();
    if (!bound.causes().isEmpty() && bound.idleNs() >= profile.wallNs() / 10) {
      page.line(
          "Idle for %s since the first GPU call: %s"
              .formatted(Units.time(bound.idleNs()), text.causes()));
    }
  }

  void idle() {
    long idleNs = profile.idleNs();
    if (idleNs == 0) {
      return;
    }
    String scope = profile.hasWholeTimeline() ? "since the first GPU call" : "on the timeline";
    boolean summed = profile.processes() > 1 || profile.devices().size() > 1;
    page.heading(
        "Why the device was idle ("
            + Units.time(idleNs)
            + " "
            + scope
            + ")"
            + (summed ? ", summed over devices and processes:" : ":"));
    for (IdleTime idle : first(IDLE_ROWS, profile.idle())) {
      long ns = idle.nanoseconds();
      String figures = "%7s %6s  ".formatted(Units.time(ns), Units.percent(ns, idleNs));
      page.hang(figures, idle.reason().describe());
      first(IDLE_LINES, idle.lines()).forEach(line -> line(figures.length(), line));
    }
  }

  /** The first few problems, each once. */
  void digest(int most) {
    List<Finding> problems = Digest.of(profile.findings(), profile.wallNs());
    String some = " (" + most + " of " + problems.size() + " findings)";
    findings(first(most, problems), problems.size() > most ? some : "", DIGEST_LINES);
  }

  void allFindings() {
    findings(profile.findings(), "", Integer.MAX_VALUE);
  }

  void onMemory() {
    findings(
        profile.findings().stream().filter(Finding::isOnMemory).toList(), "", Integer.MAX_VALUE);
  }

  private void findings(List<Finding> findings, String scope, int mostLines) {
    if (!findings.isEmpty()) {
      page.heading("What to change" + scope + ":");
    }
    for (int i = 0; i < findings.size(); i++) {
      Finding finding = findings.get(i);
      List<Finding.Line> lines = finding.lines();
      page.line((i + 1) + ". " + Prose.headline(finding));
      page.hang("   ", finding.evidence());
      if (lines.size() > 1 || lines.stream().anyMatch(line -> !line.note().isEmpty())) {
        first(mostLines, lines).forEach(line -> line(3, line));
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
