package dev.gpuagent.agent;

import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.remote.TopView;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.reports.TopReport;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The table of {@code top}. The command only reads it, as every request loads the agent once more,
 * of which the JVM keeps a little and may warn.
 */
final class TopTable {
  private static final int SNAPSHOTS = 6;

  private final Recording recording;
  private final TopView view;
  private final Deque<Snapshot> recent = new ArrayDeque<>();
  private String text = "";

  TopTable(Recording recording, TopView view) {
    this.view = view;
    this.recording = recording;
  }

  String latest() {
    LiveFigures live = recording.live();
    Snapshot latest = live == null ? Snapshot.EMPTY : live.latest(view.rules());
    if (latest.timeNs() == Snapshot.EMPTY.timeNs()) {
      return recording.status().text();
    } else if (recent.isEmpty() || recent.getLast().timeNs() != latest.timeNs()) {
      recent.add(latest);
      if (recent.size() > SNAPSHOTS) {
        recent.remove();
      }
      StringWriter table = new StringWriter();
      if (recent.size() > 1) {
        TopReport.print(recent.getFirst(), latest, view.byRange(), new PrintWriter(table));
      }
      text = table.toString();
    }
    return text;
  }
}
