package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Asks the agent in a JVM what it is doing. */
@Command(name = "status", description = "Say whether a JVM is being recorded.")
final class StatusCommand extends BaseCommand {
  @Parameters(paramLabel = "PID", description = "The JVM's process id.")
  private long pid;

  @Override
  public Integer call() throws IOException {
    AttachChecks.requireJdk();
    try (Jvm jvm = Jvm.attach(pid, err())) {
      return show(
          jvm.mayHaveAgent()
              ? jvm.send(Jvm.request(Request.Verb.STATUS, "", "", ""))
              : new Reply(true, "", "not recording"));
    }
  }
}
