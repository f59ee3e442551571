package dev.gpuagent.it.company;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;

/** What else may be in a program's process. */
enum Company {
  NOBODY,
  FLIGHT_RECORDER,
  ASYNC_PROFILER,
  OPENTELEMETRY,
  JACOCO,
  JEMALLOC,
  DLSYM_WRAPPER,
  FORKING_LIBRARY;

  Launch join(Launch launch) {
    return switch (this) {
      case NOBODY -> launch;
      // Its greeting has the time in it.
      case FLIGHT_RECORDER -> launch.flags("-XX:StartFlightRecording", "-Xlog:jfr+startup=off");
      case ASYNC_PROFILER ->
          launch.flags(
              "-agentpath:"
                  + Libraries.named("asyncProfiler")
                  + "=start,quiet,event=itimer,file=cpu.html");
      case OPENTELEMETRY ->
          launch
              .flags(agent("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0"))
              .environment("OTEL_TRACES_EXPORTER", "none")
              .environment("OTEL_METRICS_EXPORTER", "none")
              .environment("OTEL_LOGS_EXPORTER", "none");
      case JACOCO -> launch.flags(agent("org.jacoco:org.jacoco.agent:0.8.16:runtime"));
      case JEMALLOC -> launch.preload("libjemalloc.so.2");
      case DLSYM_WRAPPER ->
          launch.preload(Libraries.named("wraps-dlsym")).preload(Libraries.named("looks-up"));
      case FORKING_LIBRARY -> Libraries.withNeighbour(launch);
    };
  }

  private static String agent(String coordinates) {
    return "-javaagent:" + Project.artifact(coordinates);
  }
}
