package dev.gpuagent;

import java.io.IOException;

/** The main class. {@link Entry} cannot be one on a runtime that lacks java.instrument. */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] arguments) throws Exception {
    if (Entry.isTooOld("")) {
      System.exit(1);
    }
    try {
      PayloadLoader.load("dev.gpuagent.agent.cli.Main")
          .getMethod("main", String[].class)
          .invoke(null, (Object) arguments);
    } catch (IOException unreadable) {
      System.err.println("gpuagent: " + unreadable.getMessage());
      System.exit(1);
    }
  }
}
