package dev.gpuagent.instrumentation.host;

/** The Java side of signals.c, which keeps drivers from taking the JVM's signals. */
public final class SignalGuard {
  private SignalGuard() {}

  /** Needs the agent's library. False if this is no HotSpot JVM. */
  public static native boolean start();

  /** Looks for no more drivers. Those that it has found stay as they are, as they rely on it. */
  public static native void stop();
}
