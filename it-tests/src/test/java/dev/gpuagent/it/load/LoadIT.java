package dev.gpuagent.it.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.bench.Launches;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.CudaDevice;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Totals stay exact whatever falls behind. */
class LoadIT {
  private static final String KERNELS = "select count(*) from gpu_slice where name = 'add'";

  @TempDir Path folder;

  @Test
  void aFloodOnASmallHeapEqualsPoclsLog() {
    Result run = flood().run().succeeded();

    assertThat(run.messages()).isEmpty();
    assertThat(run.err()).contains(" 600000 ");
    assertEqualsPoclsLog(Report.in(folder));
  }

  @Test
  void soDoesAFloodIntoAPipeThatIsReadOnlyAfterwards() {
    new Command(folder, "mkfifo", Launch.TRACE).run().succeeded();
    Command stalled =
        new Command(folder, "sh", "-c", "exec 3<run.pftrace; read go; cat <&3 >copy.pftrace");
    try (Running reader = stalled.start();
        Running program = flood().start()) {
      program.awaitOutput("done");
      reader.send("go");
      assertThat(program.finish().succeeded().err()).contains(" 600000 ", "not on the timeline");
      reader.finish().succeeded();
    }

    Report report = Report.in(folder, "copy.pftrace");
    assertEqualsPoclsLog(report);
    assertThat(report.omitted()).isGreaterThan(Flood.LAUNCHES / 2);
    assertThat(
            Perfetto.query(
                folder.resolve("copy.pftrace"),
                "select (select count(*) from gpu_slice) + sum(extract_arg(arg_set_id,"
                    + " 'debug.count')) from slice where category = 'omitted'",
                "select ("
                    + KERNELS
                    + ") + sum(extract_arg(arg_set_id, 'debug.count')) from slice where category ="
                    + " 'totals' and name = 'add'"))
        .containsExactly(List.of("600004"), List.of("600000"));
  }

  @Test
  void withoutATimelineTheTraceHasTheTotalsAlone() {
    PoclLog.keptBy(new Launch(folder, Awkward.class, "manyLaunches").withFullJit())
        .agent("timeline=off", ClStack.SKIP)
        .run()
        .succeeded();

    Report report = Report.in(folder).exact();
    assertThat(report.countAt(Awkward.class, "launch"))
        .isEqualTo(report.omitted())
        .isEqualTo(20_000);
    assertThat(report.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
    assertThat(Perfetto.rows(folder.resolve(Launch.TRACE), KERNELS)).containsExactly("0");
  }

  @Test
  void aCudaFloodEqualsTheStandInsLedger() {
    new Launch(folder, Launches.class, "cuda", 30, 2)
        .flags("-Xmx32m")
        .onStandIn("kernel nothing 0.1 200")
        .agent()
        .run()
        .succeeded();

    Truth truth = new Truth(folder);
    assertThat(Report.in(folder).exact().sites())
        .singleElement()
        .satisfies(
            site -> {
              assertThat(site.site()).contains("Launches.java");
              assertThat(List.of(site.count(), site.gpuNs()))
                  .containsExactly(truth.operations(), truth.nanoseconds("nothing"));
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "memory=1m"})
  void manyStacksFitBesideAProgramThatNeedsItsHeap(String option) {
    Result run =
        new Launch(folder, ManyStacks.class, 60)
            .flags("-Xmx96m", "-XX:TieredStopAtLevel=1")
            .agent(option, ClStack.SKIP)
            .run()
            .succeeded();

    assertThat(run.messages()).isEmpty();
    assertThat(Report.in(folder).exact().countAt(ManyStacks.class, "launch"))
        .isEqualTo(ManyStacks.STACKS);
  }

  @Test
  void fourHundredSitesKeepTheirSummaryAndEndMarker() {
    String launches =
        "cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, null);\n".repeat(400);
    Path source =
        Project.write(
            folder.resolve("Wide.java"),
            "import static jcuda.driver.JCudaDriver.*; class Wide { public static void"
                + " main(String[] a) { var kernel = new "
                + CudaDevice.class.getName()
                + "(0).kernel(\"nothing\"); for (int i = 0; i < 50; i++) {\n"
                + launches
                + "cuCtxSynchronize(); } } }");
    Result run =
        new Launch(folder, source)
            .withTestClasses()
            .onStandIn("kernel nothing 200 300")
            .agent()
            .run()
            .succeeded();

    assertThat(run.err()).contains("Wide.main(Wide.java:", "Trace: ").doesNotContain("cut short");
    assertThat(Report.in(folder).exact().sites())
        .hasSize(400)
        .allMatch(site -> site.count() == 50 && site.gpuNs() == 50 * 200_000);
  }

  @Test
  void aJarWithoutItsCLibraryRecordsTheSameAndSaysWhatItLacks() throws IOException {
    Path jar = Files.copy(Project.JAR, folder.resolve("bare.jar"));
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      for (Path library :
          entries.filter(entry -> entry.toString().contains("libgpuagent.so")).toList()) {
        Files.delete(library);
      }
    }
    PoclLog.keptBy(new Launch(folder, Awkward.class, "plain"))
        .flags("-javaagent:bare.jar=file=run.pftrace," + ClStack.SKIP)
        .run()
        .succeeded();

    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Awkward.class, "launch")).isEqualTo(200);
    assertThat(report.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
    assertThat(new Launch(folder, "-jar", jar, "doctor").run().succeeded().out())
        .containsPattern("Native +missing +this jar has no C library");
  }

  private Launch flood() {
    return PoclLog.keptBy(new Launch(folder, Flood.class)).flags("-Xmx32m").agent(ClStack.SKIP);
  }

  private void assertEqualsPoclsLog(Report report) {
    assertThat(report.exact().countAt(Flood.class, "launch")).isEqualTo(Flood.LAUNCHES);
    assertThat(report.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
  }
}
