package dev.gpuagent.it.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.Way;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** What recordings of held memory must show, on the stand-in and on a GPU alike. */
public final class MemoryChecks {
  private static final long MIB = 1 << 20;
  private static final String FFM = "dev.gpuagent.it.natives.BuffersWithFfm";

  /** A mark and its kind. The size of its buffers in MiB is its place, from 1. */
  private static final List<String> LINES =
      List.of(
          "plain device",
          "managed managed",
          "pitched device",
          "pinned pinned",
          "registered pinned",
          "ordered device",
          "array device",
          "mapped device");

  public static final int KINDS = LINES.size();

  private MemoryChecks() {}

  public static Launch withFfm(Path folder, Object... arguments) {
    Object[] words = new Object[1 + arguments.length];
    words[0] = FFM;
    System.arraycopy(arguments, 0, words, 1, arguments.length);
    return Way.onJava25(new Launch(folder, words).withTestClasses());
  }

  public static String jcudaLine(String mark) {
    return Marks.line(CudaBuffers.class, mark);
  }

  public static String ffmLine(String mark) {
    return Marks.line(Way.SOURCES_25, FFM, mark);
  }

  /** Only CUPTI tells of arrays. */
  public static void everyKind(Report report, UnaryOperator<String> lineOf, boolean withArrays) {
    for (int i = 0; i < LINES.size(); i++) {
      String[] words = LINES.get(i).split(" ");
      long bytes = (i + 1) * MIB;
      assertThat(report.memoryAt(lineOf.apply(words[0])).stream().map(MemoryChecks::describe))
          .as(words[0])
          .isEqualTo(
              withArrays || !words[0].equals("array")
                  ? List.of(words[1] + " " + bytes + " 1 " + 3 * bytes)
                  : List.of());
    }
  }

  /** As the ledger has it. */
  public static String describe(Report.Memory row) {
    assertThat(row.lowerBound()).isFalse();
    return row.kind() + " " + row.liveBytes() + " " + row.liveCount() + " " + row.peakBytes();
  }

  /** Gives the message on one line. */
  public static String hoarderWasTold(Path folder, Result run) {
    String told = run.err().replaceAll("\\s+", " ");
    String failing = Marks.line(Hoarder.class, "failing");
    assertThat(run.messages()).singleElement().asString().endsWith(failing);
    assertThat(told)
        .contains("gpuagent: out of memory at", "failed with CUDA_ERROR_OUT_OF_MEMORY in GET /big")
        .containsSubsequence(
            Marks.line(Hoarder.class, "weights") + " held 1.00 GiB in 2 buffers, the oldest for",
            Marks.line(Hoarder.class, "cache") + " held 512 MiB in 4 buffers, the oldest for");
    Report report = Report.in(folder);
    assertThat(report.findings().get(0).rule()).isEqualTo("out-of-memory");
    assertThat(report.findingsOf("out-of-memory"))
        .singleElement()
        .matches(it -> it.site().endsWith(failing));
    assertThat(report.findingsOf("leaked-memory")).isEmpty();
    List<Report.Share> holders = report.outOfMemory().get(0).holders();
    assertThat(holders.get(0).ageNs()).isGreaterThan(holders.get(1).ageNs() + 300_000_000);
    assertThat(report.memoryAt(Marks.line(Hoarder.class, "cache")))
        .extracting(Report.Memory::liveBytes)
        .containsExactly(512 * MIB);
    return told;
  }

  public static void serverLeaks(Report report, int requests) {
    assertThat(report.findingsOf("leaked-memory"))
        .singleElement()
        .satisfies(
            leak -> {
              assertThat(leak.minor()).isFalse();
              assertThat(leak.evidence()).contains("kept growing by", "the device is full in");
              assertThat(leak.frames().get(0)).endsWith(Marks.line(Server.class, "helper"));
              assertThat(leak.frames().get(1)).endsWith(Marks.line(Server.class, "leak"));
              assertThat(leak.frames())
                  .noneMatch(it -> it.endsWith(Marks.line(Server.class, "weights")));
            });
    assertThat(report.memoryAt(Marks.line(Server.class, "helper")))
        .extracting(Report.Memory::liveCount)
        .containsExactly(100L + 200 + 50 + 4 * requests / 10);
  }
}
