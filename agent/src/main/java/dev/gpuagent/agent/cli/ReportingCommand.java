package dev.gpuagent.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.agent.options.Amounts;
import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.SiteRules;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code report} and {@code diff} share: which part of a run counts, and where text goes. */
abstract class ReportingCommand extends BaseCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write to this file. Its ending, such as .json, picks the format.")
  @Nullable Path file;

  @Mixin private SiteOptions sites = new SiteOptions();

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Leave out what came before, such as 5s into the recording.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "Leave out what came from then on.")
  private @Nullable String to;

  interface Printer {
    void print(PrintWriter out) throws IOException;
  }

  SiteRules rules() {
    return sites.rules();
  }

  Window window() {
    long fromNs = nanoseconds("--from", from, 0);
    long toNs = nanoseconds("--to", to, Window.ALL.toNs());
    if (toNs <= fromNs) {
      throw wrongUsage("--to must be later than " + (from == null ? "the start" : "--from"));
    }
    return new Window(fromNs == 0 ? Window.ALL.fromNs() : fromNs, toNs);
  }

  /** Refuses a wrong output before the long read. */
  Inputs inputs(List<Path> paths) throws IOException {
    Inputs inputs = new Inputs(this, paths, file);
    // What "-o *.pftrace" turns into.
    if (String.valueOf(file).toLowerCase(Locale.ROOT).endsWith(".pftrace")) {
      throw wrongUsage("-o " + file + " is named like a trace: choose another name for a report");
    }
    return inputs;
  }

  Profile analyse(Inputs inputs, Window window) throws IOException {
    Analysis analysis = new Analysis(rules(), window);
    inputs.read(analysis::begin);
    Profile profile = analysis.result();
    if (!window.isAll() && profile.sites().isEmpty()) {
      warn(
          "no GPU work started " + window.describe() + ", counted from the start of the recording");
    }
    return profile;
  }

  void print(Printer printer) throws IOException {
    if (file == null) {
      printer.print(out());
      checkStandardOutput();
    } else {
      // A PrintWriter on the file would swallow the reason for a failure.
      StringWriter text = new StringWriter();
      printer.print(new PrintWriter(text));
      OutputFile.write(file, out -> out.write(text.toString().getBytes(UTF_8)));
    }
  }

  void writeBinary(OutputFile.Content content) throws IOException {
    if (file == null) {
      content.writeTo(System.out);
      checkStandardOutput();
    } else {
      OutputFile.write(file, content);
    }
  }

  /** System.out keeps its failures from the writer around it. A pipe's reader has seen enough. */
  private void checkStandardOutput() throws IOException {
    if ((out().checkError() || System.out.checkError()) && !Streams.isPipe(1)) {
      throw new IOException("standard output cannot be written");
    }
  }

  private long nanoseconds(String option, @Nullable String typed, long otherwise) {
    try {
      return typed == null ? otherwise : Amounts.nanoseconds(typed.strip());
    } catch (BadOption bad) {
      throw wrongUsage(option + ": " + bad.getMessage());
    }
  }
}
