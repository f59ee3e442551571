package dev.gpuagent.agent.output;

import dev.gpuagent.trace.model.Text;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;

/** The summary's last lines: where the trace is, and how to open it. */
final class TraceHint {
  private TraceHint() {}

  static void write(List<Path> files, boolean cut, PrintWriter out) {
    if (files.isEmpty()) {
      return;
    }
    String first = Text.printable(files.get(0).toString());
    String last = Text.printable(files.get(files.size() - 1).toString());
    out.println();
    out.println(
        "Trace: "
            + first
            + (files.size() > 1 ? " to " + last + ", " + files.size() + " files" : "")
            + (cut ? " (cut short)" : ""));
    out.println(
        "Open it at https://ui.perfetto.dev, or run: java -jar gpuagent.jar report TRACE -o report.html");
  }
}
