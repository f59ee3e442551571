package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.memory.MemoryChecks;
import java.nio.file.Path;

/** What a recording of cuDF's memory must show, on the stand-in and on a GPU alike. */
public final class CudfChecks {
  private static final long MIB = 1 << 20;

  private CudfChecks() {}

  /** Takes the folder of cuDF's own libraries. */
  public static Launch launch(Path folder, boolean hasPool, Object natives) {
    return Framework.CUDF_POOL
        .launch(folder, hasPool ? "pool" : "plain")
        .flags("-Dai.rapids.cudf.lib-native-dir=" + natives)
        .agent();
  }

  public static void check(Report report, boolean hasPool) {
    String kind = hasPool ? "pooled" : "device";
    expect(report, "upload", kind + " 0 0 " + MIB);
    expect(report, "kept", kind + " " + 40 * MIB + " 40 " + 40 * MIB);
    expect(report, "closed", kind + " 0 0 " + MIB);
    expect(report, "buffer", kind + " 0 0 " + 3 * MIB);
    if (hasPool) {
      assertThat(report.memoryAt(Framework.CUDF_POOL.line("pool")))
          .anyMatch(row -> row.liveBytes() == 256 * MIB && "cuDF".equals(row.pool()));
    } else {
      assertThat(report.memory()).allMatch(row -> row.pool() == null);
    }
    assertThat(report.findingsOf("leaked-memory"))
        .singleElement()
        .satisfies(
            leak -> {
              assertThat(leak.site()).endsWith(Framework.CUDF_POOL.line("kept"));
              assertThat(leak.advice()).contains("cuDF frees it only after the garbage collector");
            });
  }

  private static void expect(Report report, String mark, String row) {
    assertThat(report.memoryAt(Framework.CUDF_POOL.line(mark)))
        .as(mark)
        .filteredOn(each -> each.peakBytes() >= MIB && !each.kind().equals("pinned"))
        .extracting(MemoryChecks::describe)
        .containsExactly(row);
  }
}
