package dev.gpuagent.it.harness;

import java.nio.file.Path;
import java.util.stream.Stream;

/** A binding, a JDK and an OpenCL implementation to run a program on. */
public enum ClStack {
  JOCL,
  JOCL_JDK25,
  JOCL_POCL7,
  LWJGL,
  LWJGL34_JDK25,
  LWJGL_POCL7,
  /** Through native interception, as the next. */
  JNA,
  JNA_POCL7;

  /** The facade over the bindings, which stands for a library's helper layer. */
  public static final String SKIP = "skip=dev.gpuagent.it.programs.binding.";

  public static Launch onPocl7(Launch launch) {
    return launch.environment(
        "OCL_ICD_VENDORS", Tools.fromConda("pocl-7").resolve("etc/OpenCL/vendors"));
  }

  public boolean isJna() {
    return name().startsWith("JNA");
  }

  public boolean isLwjgl() {
    return name().startsWith("LWJGL");
  }

  public Launch launch(Path folder, Object... words) {
    Launch launch =
        new Launch(folder, words)
            .flags("-Dbinding=" + (isLwjgl() ? "lwjgl" : isJna() ? "jna" : "jocl"));
    if (isJna()) {
      launch.first(Project.library("jna"));
    }
    if (name().endsWith("JDK25")) {
      launch.on(Jdk.V25);
    }
    if (name().endsWith("POCL7")) {
      onPocl7(launch);
    }
    if (this == LWJGL34_JDK25) {
      launch.first(
          Stream.of("lwjgl:3.4.3", "lwjgl:3.4.3:natives-linux", "lwjgl-opencl:3.4.3")
              .map(name -> Project.artifact("org.lwjgl:" + name))
              .toArray(Path[]::new));
    }
    return launch;
  }
}
