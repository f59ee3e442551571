package dev.gpuagent.it.programs;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts a tool of the JDK and two GPU programs, which live until its input ends. */
public final class Parent {
  public static void main(String[] arguments) throws Exception {
    Path tools = Path.of(System.getProperty("java.home"), "bin");
    int status = start(tools.resolve("javac").toString(), "-version").waitFor();
    List<Process> children = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      children.add(
          start(
              tools.resolve("java").toString(),
              "-cp",
              System.getProperty("java.class.path"),
              Awkward.class.getName(),
              "workThenWait"));
    }
    for (Process child : children) {
      status |= child.waitFor();
    }
    System.exit(status);
  }

  private static Process start(String... words) throws Exception {
    return new ProcessBuilder(words).inheritIO().start();
  }
}
