package dev.gpuagent.agent;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.agent.remote.CommandLock;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.agent.remote.TopView;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a command that waits: ends what it has started if it is killed, and keeps top's
 * table fresh.
 */
final class CommandPoller {
  private static final long PAUSE_NS = 200_000_000;

  private final Profiler profiler;
  private final Request request;
  private final @Nullable TopTable top;
  private @Nullable CommandLock lock;

  CommandPoller(Profiler profiler, Request request, Recording recording) {
    this.profiler = profiler;
    this.request = request;
    top =
        request.verb() == Request.Verb.TOP
            ? new TopTable(recording, TopView.decode(request.options()))
            : null;
  }

  /** The command removes its lock's file once it has its reply, so this must come before. */
  void start() {
    try {
      lock = request.lockFile().isEmpty() ? null : CommandLock.observe(Path.of(request.lockFile()));
    } catch (IOException | InvalidPathException | SecurityException e) {
      profiler.console.warn(CommandLock.UNUSABLE + Text.reason(e));
    }
    if (lock != null || top != null) {
      OwnThreads.create("gpuagent-command", this::run).start();
    }
  }

  private void run() {
    Faults faults = new Faults(profiler.console);
    try (CommandLock held = lock) {
      faults.persist("the command was given up", false, this::step);
      faults.persist(
          "the recording was not stopped",
          false,
          () -> {
            profiler.stop(request.token());
            return false;
          });
    } catch (IOException e) {
      profiler.console.detail("the command's lock was not closed: " + Text.reason(e));
    }
    if (top != null) {
      Reply.refusal(requireNonNullElse(faults.reason(), "the recording has ended"))
          .publish(Reply.tableOf(request.token()));
    }
  }

  private boolean step() {
    if (top != null) {
      new Reply(true, "", top.latest()).publish(Reply.tableOf(request.token()));
    }
    OwnThreads.pause(PAUSE_NS);
    try {
      return profiler.serves(request.token()) && (lock == null || lock.isHeld());
    } catch (IOException e) {
      profiler.console.warn(CommandLock.UNUSABLE + Text.reason(e));
      lock = null;
      return true;
    }
  }
}
