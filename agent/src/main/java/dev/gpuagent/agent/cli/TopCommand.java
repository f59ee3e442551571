package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.cli.traces.Streams;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.model.Text;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows what a JVM's lines do on the GPU now. */
@Command(name = "top", description = "Show a running JVM's call sites by GPU time and power, live.")
final class TopCommand extends BaseCommand {
  private static final long POLL_PERIOD_MS = 250;

  /** A single table is of this long, which the guess at the power needs. */
  private static final long ONCE_MS = 4000;

  private static final String CLEAR = "\033[H\033[J";

  @Parameters(paramLabel = "PID", description = "The JVM's process id.")
  private long pid;

  @Option(names = "--once", description = "Print one plain table, as into a pipe.")
  private boolean once;

  private volatile boolean leaving;

  @Override
  public Integer call() throws IOException, InterruptedException {
    AttachChecks.requireJdk();
    try (Jvm jvm = Jvm.attach(pid, err())) {
      Request watch = Jvm.request(Request.Verb.TOP, "", "", "");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> leave(jvm, watch.token())));
      try {
        Reply started = jvm.sendForLifeOfCommand(watch, err());
        return started.done() ? follow(jvm, Reply.tableOf(watch.token())) : show(started);
      } finally {
        leave(jvm, watch.token());
      }
    }
  }

  private int follow(Jvm jvm, String table) throws InterruptedException {
    boolean single = once || !Streams.isTerminal(1);
    Thread.sleep(single ? ONCE_MS : 0);
    for (String shown = ""; !leaving; Thread.sleep(POLL_PERIOD_MS)) {
      Reply reply;
      try {
        reply = jvm.reply(table);
      } catch (IOException gone) {
        reply = Reply.refusal("process " + pid + " has ended");
      }
      if (leaving || reply == null || reply.text().isEmpty()) {
        continue;
      }
      if (single || !reply.done()) {
        return show(reply);
      } else if (!reply.text().equals(shown)) {
        shown = reply.text();
        out().print(CLEAR + "Process " + pid + ". Ctrl-C quits. " + shown);
        out().flush();
      }
    }
    return 0;
  }

  /** Ends the watch, and the recording if the watch began it. */
  private synchronized void leave(Jvm jvm, String token) {
    if (!leaving) {
      leaving = true;
      try {
        jvm.send(Jvm.request(Request.Verb.STOP, "", "", token));
      } catch (IOException e) {
        if (ProcessHandle.of(pid).isPresent()) {
          err().println("gpuagent: the recording may go on: " + Text.reason(e));
        }
      }
    }
  }
}
