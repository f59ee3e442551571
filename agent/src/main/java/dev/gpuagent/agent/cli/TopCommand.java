package dev.gpuagent.agent.cli;

import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.agent.remote.TopView;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.model.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what a JVM's lines do on the GPU now. */
@Command(name = "top", description = "Show a running JVM's call sites by GPU time and power, live.")
final class TopCommand extends JvmCommand {
  private static final long POLL_PERIOD_MS = 250;

  /** A single table is of this long, which the guess at the power needs. */
  private static final long ONCE_MS = 4000;

  private static final String CLEAR = "\033[H\033[J";

  @Option(names = "--once", description = "Print one plain table, as into a pipe.")
  private boolean once;

  @Mixin private SiteOptions sites = new SiteOptions();

  @Option(
      names = "--by",
      paramLabel = "range",
      description = "Show ranges and requests, not lines.")
  private @Nullable Grouping by;

  private volatile boolean leaving;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (by != null && by != Grouping.RANGE) {
      throw wrongUsage("top splits only by range, not by " + by.label());
    }
    try (Jvm jvm = attach()) {
      Request top =
          Jvm.request(Request.Verb.TOP, new TopView(sites.rules(), by != null).encode(), "", "");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> leave(jvm, top.token())));
      try {
        Reply started = jvm.sendForLifeOfCommand(top, err());
        return started.done() ? follow(jvm, Reply.tableOf(top.token())) : show(started);
      } finally {
        leave(jvm, top.token());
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

  /** Ends the table, and the recording if this command began it. */
  private synchronized void leave(Jvm jvm, String token) {
    if (!leaving) {
      leaving = true;
      try {
        jvm.stop(token);
      } catch (IOException e) {
        if (ProcessHandle.of(pid).isPresent()) {
          warn("the recording may go on: " + Text.reason(e));
        }
      }
    }
  }
}
