package dev.gpuagent.it.natives;

import com.sun.tools.attach.VirtualMachine;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;

/** Attaches from the tests' own JVM, which is quicker than the command line. */
public final class Attached {
  private Attached() {}

  /** With the agent from the start, or from when the program says "ready". */
  public static Result record(Path folder, Launch launch, boolean attached) {
    if (!attached) {
      return launch.agent().run().succeeded();
    }
    try (Running program = launch.flags("-XX:+StartAttachListener").start().awaitOutput("ready")) {
      load(program, Project.JAR, "file=" + folder.resolve(Launch.TRACE));
      return program.finish().succeeded();
    }
  }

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
