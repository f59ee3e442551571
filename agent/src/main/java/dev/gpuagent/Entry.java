package dev.gpuagent;

import java.lang.instrument.Instrumentation;

/** Where the JVM comes in. Compiled for Java 8, so that an old JVM gets a message and runs on. */
public final class Entry {
  private static final int JAVA_17_CLASS_VERSION = 61;

  private Entry() {}

  public static void premain(String options, Instrumentation instrumentation) {
    start("premain", options, instrumentation);
  }

  public static void agentmain(String options, Instrumentation instrumentation) {
    start("agentmain", options, instrumentation);
  }

  /** Whatever leaves premain ends the JVM. */
  private static void start(String method, String options, Instrumentation instrumentation) {
    try {
      if (!isTooOld("; the program runs unprofiled")) {
        PayloadLoader.load("dev.gpuagent.agent.Agent")
            .getMethod(method, String.class, Instrumentation.class)
            .invoke(null, options == null ? "" : options, instrumentation);
      }
    } catch (Throwable fault) {
      System.err.println(
          "gpuagent: cannot start, so the program runs unprofiled: "
              + (fault.getCause() == null ? fault : fault.getCause()));
    }
  }

  static boolean isTooOld(String consequence) {
    String version = System.getProperty("java.class.version");
    boolean old =
        Integer.parseInt(version.substring(0, version.indexOf('.'))) < JAVA_17_CLASS_VERSION;
    if (old) {
      System.err.println(
          "gpuagent: needs Java 17 or newer, and this is Java "
              + System.getProperty("java.version")
              + consequence);
    }
    return old;
  }
}
