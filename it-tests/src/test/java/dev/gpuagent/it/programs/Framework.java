package dev.gpuagent.it.programs;

import com.sun.jna.NativeLibrary;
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

  /** Looks for CUDA before it is loaded, so that the agent's own start is what loads it. */
  public static final class EarlyUser {
    public static void main(String[] arguments) {
      try {
        NativeLibrary.getInstance("c").getFunction("cuInit");
      } catch (UnsatisfiedLinkError absent) {
        long startNs = System.nanoTime();
        work();
        System.out.println((System.nanoTime() - startNs) / 1_000_000_000);
      }
    }

    static void work() {
      run(13);
    }
  }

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
