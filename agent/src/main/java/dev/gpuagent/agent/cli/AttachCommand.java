package dev.gpuagent.agent.cli;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import dev.gpuagent.reports.TextReport;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts a recording in a running JVM. The JVM keeps the time. */
@Command(name = "attach", description = "Record a JVM that is already running.")
final class AttachCommand extends JvmCommand {
  private static final long POLL_PERIOD_MS = 200;

  @Option(
      names = {"-d", "--duration"},
      paramLabel = "DURATION",
      description =
          "Record for this long (500ms, 30s, 5m), then print the summary. Without it, record until"
              + " stop.")
  private String duration = "";

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The trace. Default: gpuagent-PID.pftrace in this folder.")
  private String file = "";

  @Option(
      names = {"-o", "--options"},
      paramLabel = "OPTIONS",
      description = "The agent's options, as for -javaagent.")
  private List<String> optionLists = new ArrayList<>();

  private boolean quiet;
  private Path destination = Path.of("");

  @Override
  public Integer call() throws IOException, InterruptedException {
    String list =
        String.join(",", optionLists) + (duration.isEmpty() ? "" : ",duration=" + duration);
    Options options = options(list);
    if (options.help) {
      out().print(Options.HELP);
      return 0;
    }
    boolean waits = options.durationNs > 0;
    quiet = options.quiet;
    try (Jvm jvm = attach()) {
      Request.Verb verb = waits ? Request.Verb.START_AND_WAIT : Request.Verb.START;
      Request request = Jvm.request(verb, list, file, "");
      String wanted = file.isEmpty() ? options.file : file;
      if (jvm.isInContainer() && !jvm.sharesFolderOf(Path.of(wanted).toAbsolutePath())) {
        request = staged(request, wanted, waits);
      }
      if (waits) {
        return record(jvm, request, options.delayNs + options.durationNs);
      }
      Reply started = jvm.send(request);
      String hint =
          "Recording to %s\nEnd it with: java -jar gpuagent.jar stop %s"
              .formatted(Text.printable(started.trace()), pid);
      return tell(started.done() ? new Reply(true, "", hint) : started);
    }
  }

  /** The JVM writes into its own /tmp, from where the trace is fetched at the end. */
  private Request staged(Request request, String wanted, boolean waits) {
    Path path = Path.of(wanted.replace("%p", Long.toString(pid))).toAbsolutePath();
    boolean isFolder = wanted.endsWith("/") || Files.isDirectory(path);
    String name =
        isFolder
            ? "gpuagent-" + pid
            : String.valueOf(path.getFileName()).replaceFirst("\\.pftrace$", "");
    destination = isFolder ? path : requireNonNull(path.getParent());
    if (!waits) {
      note(
          "Process "
              + pid
              + " has files of its own: stop will fetch the trace into the folder that it is run"
              + " in.");
    }
    return request.withFile(Container.folderFor(request.token()), name + ".pftrace");
  }

  private void note(String line) {
    if (!quiet) {
      err().println(Text.printable(line));
    }
  }

  /** With the option quiet, only warnings and failures. */
  private int tell(Reply reply) {
    if (quiet && reply.done()) {
      reply.warnings().lines().forEach(err()::println);
      return 0;
    }
    return show(reply);
  }

  private int record(Jvm jvm, Request request, long totalNs)
      throws IOException, InterruptedException {
    CountDownLatch finished = new CountDownLatch(1);
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> stopEarly(jvm, request.token(), finished)));
    try {
      Reply started = jvm.sendForLifeOfCommand(request, err());
      if (!started.done()) {
        return show(started);
      }
      Path trace = Path.of(started.trace());
      Path shown =
          Container.isStaged(started.trace()) ? destination.resolve(trace.getFileName()) : trace;
      note("Recording to " + shown + " for " + Units.time(totalNs) + " (Ctrl-C stops early)");
      Reply ended = awaitEnd(jvm, request.token(), trace, totalNs);
      return tell(
          ended != null
              ? jvm.bringBack(ended, destination)
              : afterExit(Path.of(jvm.bringBack(started, destination).trace())));
    } finally {
      finished.countDown();
    }
  }

  /** Null if the process ends first. */
  private @Nullable Reply awaitEnd(Jvm jvm, String token, Path trace, long totalNs)
      throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    boolean terminal = !quiet && Streams.isTerminal(2);
    try {
      Reply ended;
      while ((ended = jvm.reply(Reply.endOf(token))) == null) {
        if (terminal) {
          long seconds = Math.min(totalNs, System.nanoTime() - startNs) / 1_000_000_000;
          String written = Units.bytes(trace.toFile().length());
          err()
              .printf("\r%d of %d s, %s written   ", seconds, totalNs / 1_000_000_000, written)
              .flush();
        }
        Thread.sleep(POLL_PERIOD_MS);
      }
      return ended;
    } catch (IOException gone) {
      return null;
    } finally {
      err().print(terminal ? "\r" + " ".repeat(50) + "\r" : "");
      err().flush();
    }
  }

  private Reply afterExit(Path trace) throws IOException {
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    new TraceSet(List.of(trace)).read(analysis::begin, progress -> {});
    StringWriter text = new StringWriter();
    TextReport.summary(analysis.result(), new PrintWriter(text));
    text.append("\nTrace: ").append(Text.printable(trace.toString()));
    return new Reply(true, "", "Process " + pid + " ended first.\n" + text);
  }

  /** On Ctrl-C. The main thread then finds the recording ended, and prints the summary. */
  private void stopEarly(Jvm jvm, String token, CountDownLatch finished) {
    try {
      if (finished.getCount() > 0) {
        jvm.stop(token);
        finished.await(10, TimeUnit.SECONDS);
      }
    } catch (IOException | InterruptedException e) {
      warn("the recording goes on until its time is up: " + Text.reason(e));
    }
  }
}
