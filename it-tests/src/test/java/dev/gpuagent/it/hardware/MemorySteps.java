package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Steps;
import dev.gpuagent.it.memory.ClBuffers;
import dev.gpuagent.it.memory.CudaBuffers;
import dev.gpuagent.it.memory.Hoarder;
import dev.gpuagent.it.memory.MemoryChecks;
import dev.gpuagent.it.memory.Server;
import dev.gpuagent.it.programs.ContextEnds;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** The hardware check's steps for held memory. */
final class MemorySteps {
  private static final int REQUESTS = 1000;

  private MemorySteps() {}

  static void run(Steps steps) {
    steps.step("context-end", MemorySteps::contextEnd);
    steps.step(
        "memory-jcuda",
        folder -> kinds(folder, new Launch(folder, CudaBuffers.class), MemoryChecks::jcudaLine));
    steps.step(
        "memory-native",
        folder -> kinds(folder, MemoryChecks.withFfm(folder, 0), MemoryChecks::ffmLine));
    steps.step("memory-leak", MemorySteps::leak);
    steps.step("memory-out", MemorySteps::out);
    steps.step("memory-out-native", MemorySteps::outNative);
    steps.step("memory-out-opencl", MemorySteps::outOpenCl);
  }

  private static void contextEnd(Path folder) {
    new Launch(folder, ContextEnds.class).agent().run().succeeded();
    assertThat(Report.in(folder).whole().memory())
        .extracting(MemoryChecks::describe)
        .contains("device 12582912 12 12582912", "device 0 0 16777216");
  }

  private static void kinds(Path folder, Launch launch, UnaryOperator<String> lineOf) {
    launch.flags("-Dgpuagent.cupti.dump=cupti.bin").agent().run().succeeded();
    Report report = Report.in(folder).exact();
    report
        .memory()
        .forEach(row -> System.out.println(MemoryChecks.describe(row) + " " + row.site()));
    MemoryChecks.everyKind(report, lineOf, true);
    assertThat(report.memory()).hasSize(MemoryChecks.KINDS);
  }

  private static void leak(Path folder) {
    new Launch(folder, Server.class, "none", REQUESTS).agent().run().succeeded();
    assertThat(Report.in(folder).exact().findingsOf("leaked-memory")).isEmpty();
    new Launch(folder, Server.class, "leak", REQUESTS).agent().run().succeeded();
    MemoryChecks.serverLeaks(Report.in(folder).exact(), REQUESTS);
  }

  private static void out(Path folder) {
    Result run = new Launch(folder, Hoarder.class, "halt").agent("quiet").run();
    System.out.print(run.err());
    assertThat(MemoryChecks.hoarderWasTold(folder, run)).contains("Other processes held");
  }

  private static void outNative(Path folder) {
    Result run = MemoryChecks.withFfm(folder, 0, "die").agent("quiet").run();
    System.out.print(run.err());
    assertThat(run.messages()).singleElement().asString().endsWith(MemoryChecks.ffmLine("failing"));
    assertThat(Report.in(folder).outOfMemory()).hasSize(1);
  }

  private static void outOpenCl(Path folder) {
    Launch launch = new Launch(folder, ClBuffers.Filling.class).agent("quiet");
    if (NativeChecks.chooseNvidiasOpenCl(folder, launch)) {
      Result run = launch.run();
      System.out.print(run.err() + run.out());
      assertThat(Report.in(folder).outOfMemory())
          .singleElement()
          .matches(failure -> run.out().contains(failure.heldBytes() + " bytes"));
    }
  }
}
