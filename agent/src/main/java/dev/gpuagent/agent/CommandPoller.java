package dev.gpuagent.agent;

import dev.gpuagent.agent.remote.CommandLock;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Ends what a waiting command has started when it dies, as a killed one cannot do that itself. */
record CommandPoller(Control control, String token, Log log) {
  private static final long PAUSE_NS = 200_000_000;

  /** The command removes the file once it has its reply, so this must come before. */
  void start(String lockFile) {
    try {
      CommandLock lock = CommandLock.observe(Path.of(lockFile));
      OwnThreads.create("gpuagent-command", () -> run(lock)).start();
    } catch (IOException | InvalidPathException | SecurityException e) {
      log.warn(CommandLock.UNUSABLE + Text.reason(e));
    }
  }

  private void run(CommandLock lock) {
    try (lock) {
      while (control.serves(token) && lock.isHeld()) {
        OwnThreads.pause(PAUSE_NS);
      }
    } catch (IOException e) {
      log.warn(CommandLock.UNUSABLE + Text.reason(e));
      return;
    }
    new Faults(log)
        .persist(
            "the recording was not stopped",
            false,
            () -> {
              control.stop(token);
              return false;
            });
  }
}
