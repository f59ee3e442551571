package dev.gpuagent.it.memory;

import static dev.gpuagent.it.memory.Server.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A leaking service is told from a healthy one. */
class LeaksIT {
  private static final int REQUESTS = 1000;
  private static final String HELPER = Server.class.getName() + ".allocate";

  @TempDir Path folder;

  @Test
  void weightsCachesAndScratchBuffersAreNoLeak() {
    assertThat(serve("none", REQUESTS, "").err()).doesNotContain("leaked-memory");

    assertThat(Report.in(folder).exact().findingsOf("leaked-memory")).isEmpty();
    assertThat(Report.in(folder, Launch.TRACE, "--skip", HELPER).findingsOf("leaked-memory"))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "timeline=off"})
  void aLeakIsFoundThoughItSharesItsLineWithThose(String option) {
    assertThat(serve("leak", REQUESTS, option).err()).contains("1. leaked-memory");

    Report report = Report.in(folder).exact();
    MemoryChecks.serverLeaks(report, REQUESTS);
    assertThat(report.memory().stream().mapToLong(Report.Memory::liveBytes).sum())
        .isEqualTo(
            new Truth(folder)
                .memory().stream().mapToLong(row -> Long.parseLong(row.split(" ")[1])).sum());
    Report past = Report.in(folder, Launch.TRACE, "--skip", HELPER);
    String leak = Marks.line(Server.class, "leak");
    assertThat(past.findingsOf("leaked-memory"))
        .singleElement()
        .matches(
            it -> it.site().endsWith(leak) && it.evidence().startsWith("400 buffers (800 MiB)"));
    assertThat(past.memoryAt(leak))
        .extracting(MemoryChecks::describe)
        .containsExactly("device %d 400 %d".formatted(800 * MIB, 800 * MIB));
  }

  @Test
  void buffersThatWaitForTheCollectorShouldBeClosed() {
    serve("unclosed", REQUESTS, "timeline=off");

    assertThat(Report.in(folder).findingsOf("leaked-memory"))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.site()).endsWith(Marks.line(Server.class, "unclosed"));
              assertThat(finding.evidence())
                  .startsWith("4000 buffers (7.81 GiB) allocated here were never closed")
                  .endsWith("The line held up to 200 MiB.");
              assertThat(finding.advice()).startsWith("Close each one");
            });
  }

  @Test
  void allIsKeptWhenTheOldestFilesAreFolded() {
    serve("leak", 5 * REQUESTS, "file=traces/run.pftrace,disk=1m");

    Report report = Report.in(folder, "traces").exact();
    assertThat(report.noTimeline()).isNotEmpty();
    MemoryChecks.serverLeaks(report, 5 * REQUESTS);
  }

  @Test
  void theWeightsAreKnownAfterTheirFileIsDeleted() {
    serve("none", 5 * REQUESTS, "file=traces/run.pftrace,maxsize=256k,keep=2");

    Report report = Report.in(folder, "traces", "--skip", HELPER);
    assertThat(report.complete()).isFalse();
    assertThat(report.memoryAt(Marks.line(Server.class, "weights")))
        .extracting(Report.Memory::liveBytes)
        .containsExactly(400 * MIB);
  }

  private Result serve(String illness, int requests, String options) {
    return new Launch(folder, Server.class, illness, requests)
        .onStandIn()
        .agent(options)
        .run()
        .succeeded();
  }
}
