package dev.gpuagent.it.natives;

import java.util.concurrent.CountDownLatch;

/** Goes on launching while the JVM ends: on daemon threads, in a hook, and after the JVM. */
public final class Exiting {
  public static void main(String[] arguments) throws InterruptedException {
    Late.open();
    Late.launch();
    Late.result();
    Late.launchAtExit();
    CountDownLatch running = new CountDownLatch(3);
    for (int i = 0; i < 3; i++) {
      Thread daemon =
          new Thread(
              () -> {
                while (Late.result() > 0) {
                  Late.launch();
                  running.countDown();
                }
              });
      daemon.setDaemon(true);
      daemon.start();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Exiting::hook));
    running.await();
    switch (arguments[0]) {
      case "exit" -> System.exit(3);
      case "halt" -> Runtime.getRuntime().halt(4);
      default -> System.out.println("returning");
    }
  }

  private static void hook() {
    // @hook
    Late.launch();
    Late.result();
  }
}
