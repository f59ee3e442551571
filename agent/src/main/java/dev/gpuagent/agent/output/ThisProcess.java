package dev.gpuagent.agent.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.instrumentation.host.HostName;
import dev.gpuagent.instrumentation.stack.MainClass;
import dev.gpuagent.model.ProcessInfo;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Random;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Describes this JVM for a trace. */
public final class ThisProcess {
  private ThisProcess() {}

  public static ProcessInfo describe(Options options, long startNs) {

    return new ProcessInfo(
        new Random().nextLong() ^ wallClockOffsetNs(),
        0,
        (int) ProcessHandle.current().pid(),
        HostName.get(),
        programName(),
        agentVersion(),
        startNs,
        wallClockOffsetNs(),
        options.siteRules());
  }

  public static String agentVersion() {
    try (InputStream in =
        requireNonNull(
            ThisProcess.class.getClassLoader().getResourceAsStream("gpuagent-version.txt"))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Spring Boot's launcher is the main class of all its programs, and its manifest names theirs.
   */
  private static String programName() {
    String mainClass = MainClass.name();
    if (mainClass.startsWith("org.springframework.boot.loader.")) {
      try {
        for (URL url : Collections.list(ClassLoader.getSystemResources(JarFile.MANIFEST_NAME))) {
          try (InputStream in = url.openStream()) {
            String started = new Manifest(in).getMainAttributes().getValue("Start-Class");
            if (started != null) {
              return started.strip();
            }
          }
        }
      } catch (IOException unreadable) {
        return mainClass;
      }
    }
    return mainClass.isEmpty() ? "java" : mainClass;
  }

  /** Turns System.nanoTime into nanoseconds since 1970, when added. */
  static long wallClockOffsetNs() {
    Instant now = Instant.now();
    long nanoTime = System.nanoTime();
    return Instant.EPOCH.until(now, ChronoUnit.NANOS) - nanoTime;
  }
}
