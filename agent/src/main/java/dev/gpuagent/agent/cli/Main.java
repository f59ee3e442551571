package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.UnmatchedArgumentException;

/** {@code java -jar gpuagent.jar}. */
@Command(
    name = "java -jar gpuagent.jar",
    description = "Tells which line of Java cost how much GPU time and energy.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    subcommands = {
      DoctorCommand.class,
      ListCommand.class,
      AttachCommand.class,
      JvmCommand.Status.class,
      JvmCommand.Stop.class,
      TopCommand.class,
      ReportCommand.class,
      DiffCommand.class,
      MergeCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(run(commands(), arguments));
  }

  /** For a caller that takes the output. Gives the exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    return run(commands().setOut(out).setErr(err), arguments);
  }

  private static CommandLine commands() {
    CommandLine commands =
        new CommandLine(new Main())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setSubcommandsCaseInsensitive(true)
            .setOptionsCaseInsensitive(true)
            .setExpandAtFiles(false)
            .setUsageHelpWidth(100)
            .setParameterExceptionHandler((problem, given) -> wrongUsage(problem))
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure, command));
    Choice.registerIn(commands);
    commands.getCommandSpec().usageMessage().footer("", Options.HELP.replace("%", "%%"));
    String version = "gpuagent " + ThisProcess.agentVersion();
    commands.getCommandSpec().version(version);
    commands.getSubcommands().values().forEach(each -> each.getCommandSpec().version(version));
    return commands;
  }

  private static int run(CommandLine commands, String[] arguments) {
    if (arguments.length == 0) {
      commands.usage(commands.getErr());
      return WRONG_USAGE;
    }
    int status = commands.execute(arguments);
    commands.getOut().flush();
    commands.getErr().flush();
    return status;
  }

  private static int wrongUsage(CommandLine.ParameterException problem) {
    CommandLine command = problem.getCommandLine();
    if (problem instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()) {
      // picocli suggests only options that begin as the typed one does.
      String typed = unmatched.getUnmatched().get(0).split("=", 2)[0];
      Set<String> valid = command.getCommandSpec().optionsMap().keySet();
      command.getErr().println("gpuagent: " + Text.printable(BadOption.misspelled(typed, valid)));
    } else {
      command.getErr().println("gpuagent: " + explained(problem));
      UnmatchedArgumentException.printSuggestions(problem, command.getErr());
    }
    command.getErr().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    return WRONG_USAGE;
  }

  private static int failed(Exception failure, CommandLine command) throws Exception {
    if (!(failure instanceof IOException || failure instanceof InvalidPathException)) {
      throw failure;
    }
    command.getErr().println("gpuagent: " + explained(failure));
    return FAILED;
  }

  private static String explained(Exception failure) {
    String message = String.valueOf(failure.getMessage());
    boolean garbled =
        message.contains("\uFFFD")
            || failure instanceof InvalidPathException
            || BadOption.isFolderUnreadable();
    return Text.printable(message)
        + (garbled && !message.contains("LC_ALL") ? BadOption.localeHint() : "");
  }
}
