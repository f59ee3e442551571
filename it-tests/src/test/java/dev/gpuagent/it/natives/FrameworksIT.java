package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.Framework;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work is exact and on the user's line, whatever framework lies between. */
class FrameworksIT {

  @TempDir Path folder;

  static Stream<Object[]> openClWays() {
    return Stream.of(Way.values())
        .filter(way -> !way.name().startsWith("CUDA"))
        .flatMap(way -> Stream.of("3.1", "7.1").map(pocl -> new Object[] {way, pocl}))
        .flatMap(
            row -> Stream.of(false, true).map(attach -> new Object[] {row[0], row[1], attach}));
  }

  @ParameterizedTest(name = "{0} on PoCL {1}, attached: {2}")
  @MethodSource("openClWays")
  void agreesWithPoclOnTheMarkedLines(Way way, String pocl, boolean attached) {
    Launch launch = PoclLog.keptBy(way.launch(folder));
    Result run =
        Attached.record(folder, pocl.equals("7.1") ? ClStack.onPocl7(launch) : launch, attached);
    Report report = MarkedLines.check(folder, way, run);
    List<Report.Site> kernels =
        report.sites().stream().filter(site -> site.kind().equals("kernel")).toList();
    for (String name :
        way == Way.JOCL_BLAST
            ? List.of("Xscal", "add")
            : List.of(way == Way.APARAPI ? "run" : "add")) {
      List<Report.Site> rows = kernels.stream().filter(site -> site.name().endsWith(name)).toList();
      assertThat(rows.stream().mapToLong(Report.Site::count).sum())
          .isPositive()
          .isEqualTo(PoclLog.in(folder).named(name).size());
      assertThat(rows.stream().mapToLong(Report.Site::gpuNs).sum())
          .isEqualTo(PoclLog.nanosecondsIn(folder, name));
    }
    assertThat(run.err()).containsPattern("Native interception saw \\d+ OpenCL calls");
    if (way == Way.APARAPI) {
      assertThat(kernels)
          .extracting(site -> site.count() + " " + site.name())
          .containsExactlyInAnyOrder(
              Stage.FIRST + " " + WithAparapi.class.getName() + "$Add.run",
              Stage.SECOND + " " + WithAparapi.class.getName() + "$Twice.run");
    } else if (way == Way.JAVACPP) {
      assertThat(run.out()).contains("bundled loader").doesNotContain("another loader");
    } else if (way == Way.JOCL_BLAST) {
      assertThat(run.err()).contains("and bytecode interception those of JOCL.");
    }
  }

  @ParameterizedTest
  @CsvSource({"CUDA_FFM, false", "CUDA_FFM, true", "CUDA_JAVACPP, false", "CUDA_JAVACPP, true"})
  void agreesWithTheStandInsLedger(Way way, boolean attached) {
    Result run = Attached.record(folder, way.launch(folder).onStandIn(), attached);
    Report report = MarkedLines.check(folder, way, run);
    assertThat(run.out()).as("the agent has not started the driver").contains("before cuInit 3\n");
    assertThat(report.gpuNs("nothing")).isEqualTo(new Truth(folder).nanoseconds("nothing"));
    assertThat(report.sites().stream().mapToLong(Report.Site::count).sum())
        .isEqualTo(new Truth(folder).operations());
    assertThat(report.sites()).extracting(Report.Site::site).doesNotContainNull();
    assertThat(report.at(way.line("upload")))
        .extracting(site -> site.name() + " " + site.bytes())
        .containsExactly("host to device 4");
    assertThat(report.failedCalls())
        .filteredOn(failure -> failure.site().endsWith(way.line("failing")))
        .extracting(failure -> failure.call() + " " + failure.error())
        .containsExactly("cuLaunchKernel CUDA_ERROR_INVALID_VALUE");
    assertThat(report.findings()).extracting(Report.Finding::rule).doesNotContain("leaked-memory");
  }

  @Test
  void seesThroughALoaderThatIsBuiltIntoALibrary() {
    for (boolean attached : List.of(false, true)) {
      Launch launch = Way.LATE.launch(folder).environment("OPENCL_DRIVER", "libpocl.so.2");
      MarkedLines.check(folder, Way.LATE, Attached.record(folder, launch, attached));
      assertThat(folder.resolve(Launch.TRACE).toFile().delete()).isTrue();
    }
  }

  @Test
  void seesAnFfmProgramThatCallsDlsymItself() {
    MarkedLines.check(
        folder,
        Way.FFM,
        Attached.record(folder, Way.FFM.launch(folder).flags("-Ddlsym=true"), false));
  }

  /** CUDA 13 reports the launches of nvcc's code under another name. */
  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void seesAFrameworkOnTheCudaRuntimeWithoutAHook(int release) {
    new Launch(folder, Framework.User.class).onStandIn("cuda " + release).agent().run().succeeded();
    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Framework.class, "run")).isEqualTo(13);
    assertThat(report.sites())
        .filteredOn(site -> site.inferred() > 0)
        .singleElement()
        .matches(site -> site.count() == 5 && site.site().contains("Framework$User.main"));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select distinct name from slice where name glob '*Launch*'"))
        .containsExactly("cudaLaunchKernel");
    assertThat(report.gpuNs("framework_kernel"))
        .isEqualTo(new Truth(folder).nanoseconds("framework_kernel"));
  }

  @Test
  void keepsLinesAndRangesApartOnVirtualThreads() {
    Result run =
        Way.FFM
            .launch(folder, "virtual")
            .withFullJit()
            .flags("-Dgpuagent.stacks.check=7")
            .agent("verbose")
            .run()
            .succeeded();
    assertThat(run.err())
        .containsPattern("JVM's own frames, which [1-9]\\d+ checks have confirmed");
    Report report = Report.in(folder, Launch.TRACE, "--by", "range").exact();
    for (String mark : List.of("even", "odd")) {
      assertThat(report.at(Way.FFM.line(mark)))
          .extracting(Report.Site::count)
          .containsExactly(10_000L);
    }
    assertThat(report.groups().get("range"))
        .filteredOn(group -> group.name().startsWith("worker"))
        .extracting(Report.Group::count)
        .containsExactly(5000L, 5000L, 5000L, 5000L);
  }
}
