package dev.gpuagent.it.harness;

import java.nio.file.Path;

/** The JDKs that programs are run on. scripts/test sets the variables that name them. */
public enum Jdk {
  V8,
  V17,
  V21,
  V22,
  V23,
  V24,
  V25;

  public Path tool(String name) {
    String variable = "JDK" + name().substring(1) + "_HOME";
    String home = System.getenv(variable);
    if (home == null && name().equals("V" + Runtime.version().feature())) {
      home = System.getProperty("java.home");
    }
    if (home == null) {
      Path installed = Tools.fromConda("jdk-" + name().substring(1));
      home = (this == V8 ? installed : installed.resolve("lib/jvm")).toString();
    }
    return Path.of(home, "bin", name);
  }
}
