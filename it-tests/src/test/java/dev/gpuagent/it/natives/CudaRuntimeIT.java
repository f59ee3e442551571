package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Tools;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that call libcudart, which only CUPTI's callbacks show. */
class CudaRuntimeIT {
  private static final Way WAY = Way.CUDA_RUNTIME_FFM;

  @TempDir Path folder;

  @ParameterizedTest(name = "CUDA {0}, attached: {1}")
  @CsvSource({"12, false", "13, true"})
  void agreesWithTheLedgerOnTheMarkedLines(int release, boolean attached) {
    Launch launch = WAY.launch(folder, "libcudart.so." + release).onStandIn("cuda " + release);
    Result run = Attached.record(folder, launch, attached);
    assertThat(run.err()).doesNotContain("stand-in GPU:");
    new Truth(folder).assertEquals(MarkedLines.checkRuntime(folder, run));
    assertThat(Report.in(folder).at(WAY.line("batch")))
        .extracting(site -> site.count() + " " + site.name() + " " + site.bytes())
        .isEqualTo(release == 13 ? List.of("3 host to device 56") : List.of());
    assertThat(
            Perfetto.query(
                    folder.resolve(Launch.TRACE),
                    "select cast(value as int) from counter join counter_track t on t.id = track_id"
                        + " where t.name like '%allocated memory' order by ts")
                .get(0))
        .containsSubsequence("256", "0", "4", "0");
  }

  @Test
  void theStandInHasEverySymbolOfNvidias() {
    Path real = Tools.fromConda("cudart").resolve("targets/x86_64-linux/lib/libcudart.so.12");
    Tools.fromConda("cuda-12");
    new Command(folder, Project.script("on-standin-gpu"), "true").run().succeeded();
    assertThat(symbols(Project.TARGET.resolve("standin/cuda-12/driver/libcudart.so.12")))
        .contains("cudaMalloc@@libcudart.so.12")
        .containsAll(symbols(real));
  }

  private List<String> symbols(Path library) {
    return new Command(folder, "nm", "--dynamic", "--defined-only", "--portability", library)
        .run()
        .succeeded()
        .out()
        .lines()
        .map(line -> line.split(" ")[0])
        .toList();
  }
}
