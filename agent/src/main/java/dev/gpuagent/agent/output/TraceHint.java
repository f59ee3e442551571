package dev.gpuagent.agent.output;

import dev.gpuagent.model.Text;
import dev.gpuagent.reports.Caveats;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;

/** The summary's last lines: where the trace is, and how to open it. */
final class TraceHint {
  private TraceHint() {}

  static String of(TraceOutput.State state, long omitted, boolean ended) {
    List<Path> files = state.written();
    if (files.isEmpty()) {
      return omitted > 0 && state.failure() == null ? Caveats.notOnTimeline(omitted) : "";
    }
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    String first = Text.printable(files.get(0).toString());
    String last = Text.printable(files.get(files.size() - 1).toString());
    out.println();
    out.println(
        "Trace: "
            + first
            + (files.size() > 1 ? " to " + last + ", " + files.size() + " files" : "")
            + (state.failure() != null || !ended ? " (cut short)" : ""));
    if (state.folded()) {
      out.println("To stay within disk=, its oldest timeline is gone. All totals were kept.");
    }
    if (omitted > 0) {
      out.println(Caveats.notOnTimeline(omitted));
    }
    out.println(
        "Open it at https://ui.perfetto.dev, or run: java -jar gpuagent.jar report TRACE -o report.html");
    return text.toString();
  }
}
