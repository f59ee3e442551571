package dev.gpuagent.it.programs;

/** A framework with a native layer of its own, as ND4J has. */
public final class Framework {
  static {
    System.loadLibrary("standin_framework");
  }

  static native void run(int launches);

  static native void runOnNativeThread(int launches);

  /** Its user. */
  public static final class User {
    public static void main(String[] arguments) {
      // @run
      run(13);
      runOnNativeThread(5);
    }
  }
}
