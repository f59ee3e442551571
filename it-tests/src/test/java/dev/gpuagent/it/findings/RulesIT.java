package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake is found on its line, and its repaired twin is left in peace. */
class RulesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "alloc-in-loop, 40 buffers were allocated here",
    "leaked-memory, 40 buffers (40.0 MiB)",
    "repeated-compile, cuModuleLoadData compiled the same code again 3 times",
    "tiny-kernels, 2000 kernels",
    "sync-per-launch, cuStreamSynchronize waited for a single launch 40 times",
    "blocking-copy, 40 blocking copies",
    "small-copies, 1024 copies",
    "pageable-copy, At the rate of this run's pinned copies",
    "repeated-upload, 398 uploads (398 MiB) sent the same bytes",
    "small-groups, 'wide ran in blocks of 4 threads. The device runs 32 in step, so 88% of its lanes'",
    "small-grid, 'spin ran as 16 blocks of 256 threads, on a device with 132 multiprocessors'",
    "low-occupancy, 'occupancy of 13%, limited by its 200 registers a thread. That lifts to 25% at 128 registers'",
    "spills, 'occupancy of 100%. Each thread keeps 640 B in local memory'",
  })
  void cuda(String rule, String evidence) throws IOException {
    assertOnlyInTheSlowTwin(
        rule,
        evidence,
        CudaMistakes.class,
        (run, twin) ->
            new Launch(run, CudaMistakes.class, rule, twin)
                .onStandIn(CudaMistakes.SCENARIO)
                .agent());
  }

  @ParameterizedTest
  @CsvSource({
    "alloc-in-loop, 40 buffers were allocated here",
    "leaked-memory, 40 buffers (10.0 MiB)",
    "repeated-compile, clBuildProgram compiled the same code again 3 times",
    "sync-per-launch, clFinish waited for a single launch 40 times",
    "blocking-copy, 40 blocking copies",
    "small-copies, 256 copies",
    "repeated-upload, 198 uploads (3.09 GiB) sent the same bytes to the same place as the one before. Kernels only read",
  })
  void openCl(String rule, String evidence) throws IOException {
    for (ClStack stack : List.of(ClStack.JOCL, ClStack.LWJGL)) {
      assertOnlyInTheSlowTwin(
          rule,
          evidence,
          OpenClMistakes.class,
          (run, twin) -> stack.launch(run, OpenClMistakes.class, rule, twin).agent(ClStack.SKIP));
    }
  }

  /** The rules of waiting fire only where the device stood idle for them. */
  @ParameterizedTest
  @CsvSource({
    "alloc-in-loop, true",
    "leaked-memory, true",
    "repeated-compile, true",
    "tiny-kernels, true",
    "sync-per-launch, false",
    "blocking-copy, false",
    "small-copies, true",
    "pageable-copy, true",
    "repeated-upload, false",
    "small-groups, false",
    "small-grid, false",
    "low-occupancy, false",
    "throttled, false",
    "idle-gap, false"
  })
  void aHarmlessPatternStaysOutOfTheSummary(String rule, boolean listed) {
    String summary =
        new Launch(folder, CudaMistakes.class, rule, "harmless")
            .onStandIn(CudaMistakes.SCENARIO, rule.equals("throttled") ? "nvml throttle 0" : "")
            .agent()
            .run()
            .succeeded()
            .err();

    assertThat(summary)
        .contains("spin")
        .doesNotContainPattern("(?m)^\\d\\. " + rule + ",.*\\n(?!.*at start-up)");
    List<Report.Finding> found =
        Report.in(folder).whole().findings().stream()
            .filter(
                finding ->
                    finding.rule().equals(rule) && !finding.evidence().contains("at start-up"))
            .toList();
    assertThat(found).allMatch(Report.Finding::minor).hasSizeGreaterThanOrEqualTo(listed ? 1 : 0);
  }

  @Test
  void aLibrarysHabitsAreOneFindingOnTheLineThatLeadsThere() {
    new Launch(folder, LibraryUser.class).onStandIn().agent().run().succeeded();

    assertThat(Report.in(folder).whole().findings())
        .filteredOn(finding -> !finding.rule().equals("idle-gap"))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.site()).endsWith(Marks.line(LibraryUser.class, "call"));
              assertThat(finding.frames().get(0)).isEqualTo(finding.site());
              assertThat(finding.frames())
                  .anyMatch(frame -> frame.contains("ChattyLibrary.roundTrip(ChattyLibrary.java:"));
              assertThat(finding.evidence()).contains("The cost includes its");
              assertThat(finding.advice())
                  .startsWith("Call " + ChattyLibrary.class.getName() + ".apply less often");
            });
  }

  @Test
  void theExitSummaryEndsWithTheFinding() {
    String summary =
        new Launch(folder, CudaMistakes.class, "leaked-memory", "slow")
            .onStandIn()
            .agent()
            .run()
            .succeeded()
            .err();

    assertThat(summary)
        .containsSubsequence(
            "What to change",
            "leaked-memory",
            Marks.line(CudaMistakes.class, "leaked-memory"),
            "Fix: Release each one");
  }

  private void assertOnlyInTheSlowTwin(
      String rule, String evidence, Class<?> program, BiFunction<Path, String, Launch> launch)
      throws IOException {
    assertThat(findings(launch, "slow", program))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.rule()).isEqualTo(rule.equals("spills") ? "low-occupancy" : rule);
              assertThat(finding.site()).endsWith(Marks.line(program, rule));
              assertThat(finding.evidence()).contains(evidence);
              boolean leak = rule.equals("leaked-memory");
              assertThat(finding.frames()).startsWith(finding.site()).hasSize(leak ? 2 : 1);
              if (leak) {
                assertThat(finding.frames().get(1)).startsWith(program.getName() + ".run(");
              }
              assertThat(finding.costNs() > 0).isEqualTo(!leak);
            });
    assertThat(findings(launch, "fixed", program)).isEmpty();
  }

  /**
   * Leaves out idle gaps, which any program truly has once the machine keeps it waiting. On PoCL
   * the kernels are one work-item on purpose, which leaves the Java code a core.
   */
  private List<Report.Finding> findings(
      BiFunction<Path, String, Launch> launch, String twin, Class<?> program) throws IOException {
    Path run = Files.createTempDirectory(folder, twin);
    launch.apply(run, twin).run().succeeded();
    Report report = Report.in(run).whole();
    assertThat(report.sites()).isNotEmpty();
    return report.findings().stream()
        .filter(found -> !found.rule().equals("idle-gap"))
        .filter(found -> program == CudaMistakes.class || !found.rule().equals("small-grid"))
        .toList();
  }
}
