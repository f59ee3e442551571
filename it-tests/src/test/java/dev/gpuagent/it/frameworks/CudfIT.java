package dev.gpuagent.it.frameworks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.memory.MemoryChecks;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.ranges.NvtxChecks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ranges and the memory of the real cuDF jar. */
class CudfIT {
  private static final Path NATIVES = Project.TARGET.resolve("standin/cuda-12/cudf");

  @TempDir Path folder;

  /** cuDF has made its domain before the attach, when NVTX could not keep the name. */
  @ParameterizedTest(name = "attached: {0}")
  @ValueSource(booleans = {false, true})
  void holdTheWorkOfAnyBinding(boolean attached) {
    Launch launch =
        Framework.CUDF_RANGES.launch(folder).flags("-Dai.rapids.cudf.nvtx.enabled=true");
    Attached.record(folder, launch, attached);

    String scan = attached ? "scan" : "Java:scan";
    String decode = attached ? "decode" : "Java:decode";
    String shuffle = attached ? "shuffle" : "Java:shuffle";
    assertThat(NvtxChecks.launchesByRange(Report.in(folder).whole()))
        .isEqualTo(
            Map.of(scan, 3L, scan + "/batch", 2L, scan + "/batch/" + decode, 2L, shuffle, 4L));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name, depth from slice where category = 'range' order by ts"))
        .endsWith(scan + "\t0", "batch\t1", decode + "\t2", shuffle + "\t0");
  }

  @ParameterizedTest(name = "pool: {0}")
  @ValueSource(booleans = {false, true})
  void buffersBelongToTheirLinesInAPoolToo(boolean hasPool) {
    CudfChecks.launch(folder, hasPool, NATIVES).onStandIn().run().succeeded();

    Report report = Report.in(folder).exact();
    CudfChecks.check(report, hasPool);
    assertThat(report.devices().get(0).peakBytes()).isEqualTo(new Truth(folder).peakBytes());
  }

  @Test
  void aCudfThatTellsNoSizeOfColumnsShowsOnlyBuffers() throws IOException {
    for (String name : List.of("libcudf.so", "libcudfjni.so")) {
      String code = Files.readString(NATIVES.resolve(name), ISO_8859_1);
      Files.writeString(folder.resolve(name), code.replace("alloc_size", "other_name"), ISO_8859_1);
    }

    Result run = CudfChecks.launch(folder, true, folder).onStandIn().run().succeeded();

    assertThat(run.err()).containsOnlyOnce("the columns in cuDF's pool are not seen");
    Report report = Report.in(folder);
    assertThat(report.memoryAt(Framework.CUDF_POOL.line("kept"))).isEmpty();
    assertThat(report.memoryAt(Framework.CUDF_POOL.line("buffer")))
        .extracting(MemoryChecks::describe)
        .containsExactly("pooled 0 0 " + (3 << 20));
  }
}
