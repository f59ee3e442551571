package dev.gpuagent;

/** The main class. {@link Entry} cannot be one on a runtime that lacks java.instrument. */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] arguments) throws Exception {
    if (Entry.isTooOld("")) {
      System.exit(1);
    }
    PayloadLoader.load("dev.gpuagent.agent.cli.Main")
        .getMethod("main", String[].class)
        .invoke(null, (Object) arguments);
  }
}
