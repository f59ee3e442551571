package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** What a process left. */
public record Result(int status, String out, String err) {
  public Result succeeded() {
    assertThat(status).as("exit status, with output:%n%s%n%s", out, err).isZero();
    return this;
  }

  /** The agent's one-line messages. */
  public List<String> messages() {
    return err.lines().filter(line -> line.startsWith("gpuagent: ")).toList();
  }
}
