package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.ranges.NvtxChecks;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ranges and the memory of the real cuDF jar. */
class CudfIT {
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
    Path natives = Project.TARGET.resolve("standin/cuda-12/cudf");
    CudfChecks.launch(folder, hasPool, natives).onStandIn().run().succeeded();

    Report report = Report.in(folder).exact();
    CudfChecks.check(report, hasPool);
    assertThat(report.devices().get(0).peakBytes()).isEqualTo(new Truth(folder).peakBytes());
  }
}
