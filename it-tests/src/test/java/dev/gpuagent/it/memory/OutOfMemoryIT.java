package dev.gpuagent.it.memory;

import static dev.gpuagent.it.memory.Hoarder.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.natives.Way;
import dev.gpuagent.it.service.Kernels;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The message and the finding at a failed allocation. */
class OutOfMemoryIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"quiet", "quiet,timeline=off,energy=off", "quiet,cupti=off"})
  void cudaTellsWhoHasTheMemoryThoughTheProgramDiesAtOnce(String options) {
    Result run = hoarder("halt", options);

    assertThat(run.status()).isEqualTo(7);
    assertThat(MemoryChecks.hoarderWasTold(folder, run))
        .contains(
            "cuMemAlloc of 5.46 GiB failed",
            "on Stand-in GPU 0 (8.00 GiB). The program held 1.50 GiB in 6 buffers.",
            "Its process held 300 MiB more that was not seen allocated",
            "Other processes held 1.00 GiB.");
    Report.Shortage failure = Report.in(folder).outOfMemory().get(0);
    assertThat(
            Stream.of(
                failure.askedBytes(),
                failure.heldBytes(),
                failure.unseenBytes(),
                failure.othersBytes()))
        .containsExactly((8192 - 1536 - 300 - 1024 + 256) * MIB, 1536 * MIB, 300 * MIB, 1024 * MIB);
  }

  @Test
  void afterAnAttachWhatWasHeldBeforeIsAmongTheUnseen() {
    Launch launch =
        Framework.SDK.launch(folder, "jcuda", "off").onStandIn().flags("-XX:+StartAttachListener");
    try (Running program = launch.start().awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE).run().succeeded();
      program.ask("allocating");
      assertThat(program.send("greedy").finish().messages())
          .singleElement()
          .asString()
          .contains("out of memory at");
    }

    assertThat(Report.in(folder).outOfMemory())
        .extracting(failure -> List.of(failure.range(), failure.heldBytes(), failure.unseenBytes()))
        .containsExactly(List.of("greedy", 3L << 20, 1L << 20));
  }

  @Test
  void aReportChoosesTheHoldersLinesAnew() {
    Launch launch = Framework.SDK.launch(folder, "jcuda", "off").onStandIn().agent();
    try (Running program = launch.start().awaitOutput("ready")) {
      Stream.of("allocating", "allocating").forEach(program::ask);
      program.send("greedy").finish();
    }

    assertThat(
            Report.in(folder, Launch.TRACE, "--skip", Kernels.class.getName())
                .outOfMemory()
                .get(0)
                .holders())
        .extracting(share -> share.site().replaceAll(".*\\.(.*)\\(.*", "$1") + " " + share.bytes())
        .containsExactly("allocating " + (6 << 20), "<init> " + (1 << 20));
  }

  @Test
  void aProgramThatRetriesIsToldOnce() {
    Result run = hoarder("retry", "").succeeded();

    MemoryChecks.hoarderWasTold(folder, run);
    assertThat(run.out().lines()).hasSize(500).containsOnly("CUDA_ERROR_OUT_OF_MEMORY");
    assertThat(run.err()).contains("1. out-of-memory, at");
    assertThat(Report.in(folder).exact().failedCalls())
        .extracting(Report.Failure::count)
        .containsExactly(500L);
  }

  @Test
  void withoutNvmlTheRestIsNotKnown() {
    Result run = hoarder("halt", "quiet", "nvml absent");

    assertThat(MemoryChecks.hoarderWasTold(folder, run)).contains("No sensor tells what else");
    assertThat(Report.in(folder).outOfMemory().get(0).othersBytes()).isNull();
  }

  @Test
  void pinnedMemoryIsNotTheDevices() {
    assertThat(hoarder("pinned", "quiet").succeeded().err().replaceAll("\\s+", " "))
        .contains("cuMemAllocHost of 1024 TiB failed", "held nothing of pinned memory")
        .doesNotContain("Other processes", "buffers");
  }

  @Test
  void aLibrarysOwnFailureCountsToo() {
    hoarder("library", "quiet").succeeded();

    assertThat(Report.in(folder).outOfMemory())
        .singleElement()
        .matches(failure -> failure.site().endsWith(Marks.line(Hoarder.class, "library")))
        .matches(failure -> failure.call().equals("cublasCreate") && failure.askedBytes() == null);
  }

  @Test
  void aNativeCallerIsToldBeforeItIsKilled() {
    Result run = MemoryChecks.withFfm(folder, 0, "die").onStandIn().agent("quiet").run();

    assertThat(run.status()).isEqualTo(128 + 9);
    assertThat(run.messages()).singleElement().asString().endsWith(MemoryChecks.ffmLine("failing"));
    assertThat(run.err().replaceAll("\\s+", " "))
        .contains(
            "cuMemAlloc of 1.00 TiB failed",
            MemoryChecks.ffmLine("mapped") + " held 8.00 MiB in 1 buffer,",
            "it is more than the whole device has");
    assertThat(Report.in(folder).findingsOf("out-of-memory")).hasSize(1);
  }

  @Test
  void openClTellsItToo() {
    Result run = new Launch(folder, ClBuffers.class, "die").agent("quiet").run();

    assertThat(run.status()).isEqualTo(7);
    assertThat(run.messages())
        .singleElement()
        .asString()
        .endsWith(Marks.line(ClBuffers.class, "failing"));
    assertThat(run.err().replaceAll("\\s+", " "))
        .contains("clCreateBuffer of 1.00 TiB failed with CL_INVALID_BUFFER_SIZE")
        .containsSubsequence(
            Marks.line(ClBuffers.class, "shared") + " held 3.00 MiB in 1 buffer",
            Marks.line(ClBuffers.class, "image") + " held 2.00 MiB",
            Marks.line(ClBuffers.class, "buffer") + " held 1.00 MiB");
    assertThat(Report.in(folder).findingsOf("out-of-memory")).hasSize(1);
  }

  @Test
  void soDoesNativeOpenCl() {
    String program = "dev.gpuagent.it.natives.ClShortageWithFfm";
    Result run = Way.onJava25(new Launch(folder, program).withTestClasses()).agent("quiet").run();

    assertThat(run.status()).isEqualTo(128 + 9);
    assertThat(run.err().replaceAll("\\s+", " "))
        .containsSubsequence(
            Marks.line(Way.SOURCES_25, program, "failing"),
            "clSVMAlloc of 1.00 TiB failed",
            Marks.line(Way.SOURCES_25, program, "held") + " held 4.00 KiB in 1 buffer");
    assertThat(Report.in(folder).findingsOf("out-of-memory")).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JNA"})
  void aDriverThatAllocatesLateFailsAtTheLaunch(ClStack stack) {
    Path driver = folder.resolve("libfull.so");
    String build =
        "gcc -Wall -Werror -shared -fPIC it-tests/src/test/c/full_driver.c -o \"$0\""
            + " -Wl,--no-as-needed -l:libpocl.so.2";
    new Command(Project.ROOT, "bash", "-c", build, driver).run().succeeded();
    Result run =
        stack
            .launch(folder, ClBuffers.FirstUse.class)
            .environment("OCL_ICD_VENDORS", driver)
            .agent("quiet", ClStack.SKIP)
            .run();

    assertThat(run.err().replaceAll("\\s+", " "))
        .containsSubsequence(
            Marks.line(ClBuffers.class, "first-use"),
            "clEnqueueNDRangeKernel failed with CL_MEM_OBJECT_ALLOCATION_FAILURE",
            Marks.line(ClBuffers.class, "unused") + " held 4.00 MiB in 1 buffer");
    assertThat(Report.in(folder).findingsOf("out-of-memory")).hasSize(1);
  }

  private Result hoarder(String way, String options, String... scenario) {
    String machine = "memory 8\ncontext-memory 300\nother-process 50\n";
    return new Launch(folder, Hoarder.class, way)
        .onStandIn(machine + String.join("\n", scenario))
        .agent(options)
        .run();
  }
}
