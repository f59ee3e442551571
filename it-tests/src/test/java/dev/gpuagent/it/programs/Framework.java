package dev.gpuagent.it.programs;

import java.io.ObjectStreamClass;
import java.io.Serializable;

/** A framework with a native layer of its own, as ND4J has. */
@SuppressWarnings("serial")
public final class Framework implements Serializable {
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
      System.out.println(ObjectStreamClass.lookup(Framework.class).getSerialVersionUID());
    }
  }
}
