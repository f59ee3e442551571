package dev.gpuagent.it.natives;

import com.sun.tools.attach.VirtualMachine;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;

/** Attaches from the tests' own JVM, which is quicker than the command line. */
public final class Attached {
  private Attached() {}

  public static void load(Running program, Path jar, String options) {
    try {
      VirtualMachine jvm = VirtualMachine.attach("" + program.pid());
      try {
        jvm.loadAgent(jar.toString(), options);
      } finally {
        jvm.detach();
      }
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
