package dev.gpuagent.agent;

import dev.gpuagent.agent.live.Exporters;
import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.SummaryThread;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.agent.output.TraceThread;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.recorder.Instances;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.reports.MemoryText;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The readers of a recorder: the trace, the summary and the live views. */
final class Outputs {
  private static final String NO_SUMMARY =
      "gpuagent: there is no summary: the command report gives the figures";
  private static final long OPENING_WAIT_NS = 20_000_000_000L;

  final LiveFigures live;
  final TraceThread trace;
  private final Exporters exporters;
  private final SummaryThread summary;
  private final Options options;
  private final Instances instances;
  private final Log log;
  private final long startNs;
  private @Nullable ProcessInfo process;

  /**
   * The summary's thread first runs {@code prepare}, for which no call of the program's should
   * wait.
   */
  Outputs(Recorder recorder, Options options, long startNs, Runnable prepare, Log log) {
    this.options = options;
    instances = recorder.sink.instances;
    this.startNs = startNs;
    this.log = log;
    trace = new TraceThread(recorder, options, this::process, log);
    live = new LiveFigures(log);
    exporters = new Exporters(options, live, this::process, log);
    summary = new SummaryThread(recorder, trace, live, this::process, prepare, log);
  }

  void start() {
    exporters.start(instances);
    trace.start();
    summary.start();
  }

  /** Why the trace cannot be written, or null. */
  @Nullable String awaitTrace() {
    trace.opened.await(System.nanoTime() + OPENING_WAIT_NS);
    return trace.failure();
  }

  /** For a recorder that is stopping. Gives the summary, with one more line after its figures. */
  Reply awaitEnd(long deadlineNs, String note) {
    summary.done.await(deadlineNs);
    trace.closed.await(deadlineNs);
    exporters.await(deadlineNs);
    if (!trace.ended.isOpen()) {
      log.warn("the trace lacks its end, as the disk, the driver or the machine was too slow");
    }
    String text = summary.text();
    return new Reply(
        text != null && trace.failure() == null,
        Objects.toString(trace.path(), ""),
        (text == null ? NO_SUMMARY + System.lineSeparator() : text + note) + trace.hint());
  }

  /** Tells the user even with the option quiet, as the program may be about to die. */
  void tell(OutOfMemory failure, boolean isNews) {
    if (isNews) {
      StringWriter text = new StringWriter();
      MemoryText.failure(failure, options.siteRules(), new PrintWriter(text));
      Console.print(text.toString());
    }
    trace.awaitFlush();
  }

  boolean haveEnded() {
    return summary.done.isOpen() && trace.closed.isOpen();
  }

  synchronized ProcessInfo process() {
    if (process == null) {
      process = ThisProcess.describe(options, startNs);
    }
    return process;
  }
}
