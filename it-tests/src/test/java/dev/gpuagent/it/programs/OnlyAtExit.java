package dev.gpuagent.it.programs;

/** First touches its binding in a shutdown hook. */
public final class OnlyAtExit {
  public static void main(String[] arguments) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> new Awkward().plain()));
  }
}
