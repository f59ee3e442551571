package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** A command for a JVM that is running. */
abstract class JvmCommand extends BaseCommand {
  @Parameters(paramLabel = "PID", description = "The JVM's process id.")
  long pid;

  /** Call it before anything else of {@link Jvm}, which cannot load in every runtime. */
  Jvm attach() throws IOException {
    AttachChecks.requireJdk();
    return Jvm.attach(pid, err());
  }

  @Command(name = "status", description = "Say whether a JVM is being recorded.")
  static final class Status extends JvmCommand {
    @Override
    public Integer call() throws IOException {
      try (Jvm jvm = attach()) {
        Request status = Jvm.request(Request.Verb.STATUS, "", "", "");
        return show(jvm.mayHaveAgent() ? jvm.send(status) : new Reply(true, "", "not recording"));
      }
    }
  }

  @Command(name = "stop", description = "End a JVM's recording, and print the summary.")
  static final class Stop extends JvmCommand {
    @Override
    public Integer call() throws IOException {
      try (Jvm jvm = attach()) {
        return show(
            jvm.mayHaveAgent()
                ? jvm.bringBack(jvm.stop(""), Path.of("").toAbsolutePath())
                : Reply.refusal("this JVM is not being recorded"));
      }
    }
  }
}
