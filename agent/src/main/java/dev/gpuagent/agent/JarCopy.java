package dev.gpuagent.agent;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.recorder.Log;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Has the agent's loader read from a nameless copy of the jar, which a deployment cannot touch. */
final class JarCopy {
  private JarCopy() {}

  @SuppressWarnings("unchecked") // The loader's own class is not visible here.
  static void take(Log log) {
    Consumer<File> loader = (Consumer<File>) JarCopy.class.getClassLoader();
    try {
      TemporaryFile.create(
              "gpuagent.jar",
              false,
              file -> {
                try {
                  loader.accept(file);
                } catch (UncheckedIOException e) {
                  throw requireNonNull(e.getCause());
                }
              })
          .close();
    } catch (IOException noRoom) {
      log.detail("the jar must not be written over, as it has no copy: " + noRoom.getMessage());
    }
  }
}
