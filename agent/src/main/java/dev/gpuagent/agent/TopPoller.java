package dev.gpuagent.agent;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.reports.TopReport;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Publishes the table of {@code top} each second. The command only reads it, as every request loads
 * the agent once more, of which the JVM keeps a little and may warn.
 */
final class TopPoller {
  private static final long PAUSE_NS = 200_000_000;
  private static final int SNAPSHOTS = 6;

  private final Control control;
  private final Recording recording;
  private final String token;
  private final Deque<Snapshot> recent = new ArrayDeque<>();

  TopPoller(Control control, Recording recording, String token) {
    this.control = control;
    this.recording = recording;
    this.token = token;
  }

  void start() {
    OwnThreads.create("gpuagent-top", this::run).start();
  }

  private void run() {
    Faults faults = new Faults(recording.log);
    faults.persist("top was given up", false, this::step);
    control.stop(token);
    Reply.refusal(requireNonNullElse(faults.reason(), "the recording has ended"))
        .publish(Reply.tableOf(token));
  }

  private boolean step() {
    LiveFigures live = recording.live();
    Snapshot latest = live == null ? Snapshot.EMPTY : live.watch();
    if (latest.timeNs() == Snapshot.EMPTY.timeNs()) {
      publish(recording.status().text());
    } else if (recent.isEmpty() || recent.getLast().timeNs() != latest.timeNs()) {
      recent.add(latest);
      if (recent.size() > SNAPSHOTS) {
        recent.remove();
      }
      StringWriter table = new StringWriter();
      if (recent.size() > 1) {
        TopReport.print(recent.getFirst(), latest, new PrintWriter(table));
      }
      publish(table.toString());
    }
    OwnThreads.pause(PAUSE_NS);
    return control.serves(token) && !recording.hasEnded();
  }

  private void publish(String text) {
    new Reply(true, "", text).publish(Reply.tableOf(token));
  }
}
