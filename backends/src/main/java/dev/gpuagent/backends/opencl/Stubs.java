package dev.gpuagent.backends.opencl;

import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.calls.Backend;

/** The Java side of cl_stubs.c, whose stubs a program gets in place of extensions' functions. */
final class Stubs {
  private Stubs() {}

  static void describe(Backend.Publisher hooks) {
    for (ClFunction function : ExtensionCalls.ALL) {
      hooks.publish(function.entry.name(), function, signatureOf(function.entry.name()));
    }
    setReady();
  }

  static void reportMissed(UnseenWork unseen) {
    for (long text; (text = takeMissed()) != 0; ) {
      String name = new Pointer(text).getString(0, "UTF-8");
      if (ExtensionCalls.mayHideWork(name)) {
        unseen.tell(
            ExtensionCalls.named(name) == null
                ? "the program calls " + name + ", of an OpenCL extension that is not recorded"
                : "the program calls " + name + " on what the agent did not see set up");
      }
    }
    if (takeOlderPointers()) {
      unseen.tell("the program calls an OpenCL extension by a pointer from before it was recorded");
    }
    if (takeShortage()) {
      unseen.tell("the program has looked up more OpenCL extension functions than can be followed");
    }
  }

  /** 0 while native interception is off. A stub gives itself. */
  static native long stubFor(String name, long function);

  private static native long signatureOf(String name);

  private static native void setReady();

  /** The name of a function that was called and not recorded, or 0. */
  private static native long takeMissed();

  /** Whether it has waited for an extension's work that passed no stub. */
  private static native boolean takeOlderPointers();

  /** True once in a recording, if the stubs have run out. */
  private static native boolean takeShortage();
}
