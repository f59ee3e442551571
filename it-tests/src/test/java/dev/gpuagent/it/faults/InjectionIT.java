package dev.gpuagent.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Whatever is thrown wherever in the agent, the results stay the same and every operation is
 * accounted for.
 */
class InjectionIT {
  private static final String ALL =
      "(model|recorder|backends|instrumentation|trace/perfetto|agent/output)/.*";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"JOCL, 1", "LWJGL, 2", "JOCL_JDK25, 3", "JNA, 6"})
  void passingFaultsUnderOpenCl(ClStack stack, long seed) throws IOException {
    assertBalanced(
        run(
            stack.launch(folder, SelfChecking.class, "opencl").flags("-Dseed=" + seed),
            ALL,
            "maybeThrow",
            "delay=1s,maxsize=32k"));
  }

  @Test
  void aFaultAtAnyPlaceOfACallsEntryOrExit() throws IOException {
    assertBalanced(
        run(
            ClStack.LWJGL.launch(folder, SelfChecking.class, "opencl"),
            "instrumentation/calls/(Dispatcher|Invocation)",
            "throwEverywhereOnce",
            "native=on"));
  }

  @ParameterizedTest
  @CsvSource({"'', 4", "cupti=off, 5"})
  void passingFaultsUnderCuda(String option, long seed) throws IOException {
    Result run =
        run(
            new Launch(folder, SelfChecking.class, "cuda").onStandIn().flags("-Dseed=" + seed),
            ALL,
            "maybeThrow",
            option);
    assertBalanced(run);
    assertThat(new Truth(folder).operations())
        .isEqualTo(run.figures().get("operations").longValue());
  }

  @ParameterizedTest
  @CsvSource({
    "backends/opencl/Extent, no more calls are recorded",
    "backends/opencl/EventBatch, recording stopped"
  })
  void aLastingFaultStopsItsPartWithOneLine(String broken, String consequence) throws IOException {
    Result run = run(new Launch(folder, SelfChecking.class, "opencl"), broken, "alwaysThrow", "");

    String reason =
        consequence + " because the agent met a fault: java.lang.NoClassDefFoundError: injected";
    assertThat(run.messages()).containsExactly("gpuagent: " + reason);
    Report report = Report.in(folder);
    assertThat(report.complete()).isFalse();
    assertThat(report.missing()).contains(new Report.Missing("fault", reason, 1));
    Result diff =
        Command.gpuagent(folder, "diff", Launch.TRACE, Launch.TRACE, "--fail-over", 10).run();
    assertThat(diff.status()).isOne();
    assertThat(diff.out().replaceAll("\\s+", " ")).contains("Failed", reason);
    assertThat(diff.err()).doesNotContain("is cut");
    assertThat(
            Command.gpuagent(folder, "diff", Launch.TRACE, Launch.TRACE, "--format", "json")
                .run()
                .out())
        .contains(reason);
  }

  @Test
  void aLastingFaultInTheSamplerCostsOnlyTheSamples() throws IOException {
    Result run =
        run(
            new Launch(folder, SelfChecking.class, "opencl"),
            "instrumentation/idle/Stacks",
            "alwaysThrow",
            "");

    assertThat(run.messages())
        .singleElement()
        .asString()
        .startsWith("gpuagent: Java code is no longer sampled because the agent met a fault");
    assertThat(Report.in(folder).whole().sites().stream().mapToLong(Report.Site::count).sum())
        .isEqualTo(run.figures().get("operations").longValue());
  }

  private Result run(Launch launch, String classes, String method, String options)
      throws IOException {
    return launch
        .flags(
            "-javaagent:"
                + FaultyJar.make(folder, classes, method)
                + "=file=run.pftrace,"
                + options)
        .run()
        .succeeded();
  }

  private void assertBalanced(Result run) {
    Report report = Report.in(folder, ".");
    long timed = report.sites().stream().mapToLong(Report.Site::count).sum();
    long operations = run.figures().get("operations").longValue();
    assertThat(run.figures().get("injected")).isGreaterThan(100);
    assertThat(run.messages()).isEmpty();
    assertThat(timed + report.untimed() + report.dropped())
        .as("%s", report.missing())
        .isEqualTo(operations);
    assertThat(timed).isGreaterThan(operations / 2);
    assertThat(report.complete()).isFalse();
    assertThat(report.missing()).extracting(Report.Missing::kind).contains("fault");
    Project.traces(folder).stream()
        .limit(1)
        .forEach(
            trace ->
                assertThat(Perfetto.rows(trace, "select count(*) > 0 from gpu_slice"))
                    .containsExactly("1"));
  }
}
