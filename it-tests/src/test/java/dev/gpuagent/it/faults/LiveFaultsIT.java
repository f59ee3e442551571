package dev.gpuagent.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Stepwise;
import dev.gpuagent.it.service.Http;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveFaultsIT {
  private static final String CAUSE =
      ", because the agent met a fault: java.lang.NoClassDefFoundError: injected";

  @Test
  void aBrokenLiveViewCostsOneLineAndLeavesTheRecordingWhole(@TempDir Path folder)
      throws IOException {
    Path jar =
        FaultyJar.make(
            folder, "agent/live/(Metrics|FlightEvents)|analysis/LiveTotals", "alwaysThrow");
    int port = Http.freePort();
    Launch launch =
        new Launch(folder, Stepwise.class)
            .flags(
                "-Dinject",
                "-XX:StartFlightRecording=settings=none",
                "-javaagent:" + jar + "=file=run.pftrace,prometheus=" + port);
    try (Running program = launch.start().send("100")) {
      program.awaitOutput("stand still").awaitOutput("not served").awaitOutput("no GPU events");
      Result run = program.finish().succeeded();

      assertThat(run.messages())
          .containsExactlyInAnyOrder(
              "gpuagent: the live figures stand still" + CAUSE,
              "gpuagent: metrics are not served on 127.0.0.1:" + port + CAUSE,
              "gpuagent: Flight Recorder gets no GPU events" + CAUSE);
      assertThat(run.err()).containsPattern(" 100 .* add");
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(100);
  }

  @Test
  void withoutASummaryTheTraceIsStillNamed(@TempDir Path folder) throws IOException {
    Path jar = FaultyJar.make(folder, "reports/TextReport", "alwaysThrow");
    try (Running program =
        new Launch(folder, Stepwise.class)
            .flags("-Dinject", "-javaagent:" + jar + "=file=run.pftrace")
            .start()
            .send("100")) {
      assertThat(program.finish().succeeded().err())
          .contains("there is no summary", "Trace: " + folder.resolve(Launch.TRACE));
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(100);
  }
}
