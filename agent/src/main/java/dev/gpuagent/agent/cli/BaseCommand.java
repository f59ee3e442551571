package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.model.Text;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that gives an exit status, and writes to picocli's streams. */
abstract class BaseCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  PrintWriter err() {
    return spec.commandLine().getErr();
  }

  CommandLine.ParameterException wrongUsage(String message) {
    return new CommandLine.ParameterException(spec.commandLine(), message);
  }

  /** The agent's options, as a command takes them. */
  Options options(String list) {
    try {
      return new OptionParser().read(list, "").options();
    } catch (BadOption e) {
      throw wrongUsage(String.valueOf(e.getMessage()));
    }
  }

  void warn(String message) {
    err().println("gpuagent: " + Text.printable(message));
    err().flush();
  }

  /** Prints a reply, and gives the exit status. */
  int show(Reply reply) {
    String text = (reply.warnings() + reply.text()).stripTrailing();
    if (reply.done()) {
      out().println(text.isEmpty() ? "stopped: no GPU call was recorded" : text);
    } else {
      err().println(text.startsWith("gpuagent: ") ? text : "gpuagent: " + text);
    }
    return reply.done() ? 0 : 1;
  }
}
