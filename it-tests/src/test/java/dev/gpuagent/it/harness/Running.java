package dev.gpuagent.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A process that a test started. Its time limit only turns a hang into a failure. */
public final class Running implements AutoCloseable {
  private static final long LIMIT_S = 300;

  private final Path out;
  private final Path err;
  private final Process process;

  Running(ProcessBuilder builder) {
    try {
      out = Files.createTempFile("gpuagent-test", ".out");
      err = Files.createTempFile("gpuagent-test", ".err");
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public String out() {
    return Project.read(out);
  }

  public String err() {
    return Project.read(err);
  }

  public Running awaitOutput(String text) {
    return await("the output " + text, () -> out().contains(text) || err().contains(text));
  }

  public Running await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(LIMIT_S);
    for (boolean alive = true; !condition.getAsBoolean(); alive = process.isAlive()) {
      if (!alive || System.nanoTime() > deadline) {
        throw new AssertionError(
            "waited in vain for " + what + " from " + process + "\n" + out() + err());
      }
      LockSupport.parkNanos(20_000_000);
    }
    return this;
  }

  public Running send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Sends a line, and gives the line of output that follows. */
  public String ask(String line) {
    int before = out().length();
    send(line);
    await("an answer to " + line, () -> out().length() > before && out().endsWith("\n"));
    return out().substring(before).strip();
  }

  public Running signal(String name) {
    new Command(Project.ROOT, "bash", "-c", "kill -" + name + " " + pid()).run().succeeded();
    return this;
  }

  /** Closes its input, and waits for its end. */
  public Result finish() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return awaitEnd();
  }

  public Result awaitEnd() {
    boolean ended =
        process.onExit().completeOnTimeout(null, LIMIT_S, TimeUnit.SECONDS).join() != null;
    assertThat(ended).as("has ended, with output:%n%s%n%s", out(), err()).isTrue();
    return new Result(process.exitValue(), out(), err());
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    out.toFile().delete();
    err.toFile().delete();
  }
}
