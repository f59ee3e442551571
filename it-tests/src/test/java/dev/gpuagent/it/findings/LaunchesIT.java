package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.natives.Way;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every format tells how a kernel was launched, as the driver does. */
class LaunchesIT {
  private static final String RESOURCES = "kernel-resources indexed 72 1000 512";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"events", "native"})
  void cudaByAnyWay(String way) {
    ShapeChecks.check(folder, way, launch -> launch.onStandIn(RESOURCES));
  }

  @Test
  void theRuntimesKernelsHaveTheLocalMemoryOfTheDriversFunction() {
    Way.CUDA_RUNTIME_FFM
        .launch(folder, "libcudart.so.12")
        .onStandIn("kernel-resources nothing 40 0 24")
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder).exact();
    assertThat(Stream.of("first", "second", "driver"))
        .map(mark -> report.at(Way.CUDA_RUNTIME_FFM.line(mark)).get(0).launch())
        .allSatisfy(
            launch ->
                assertThat(List.of(launch.registers(), launch.localBytes()))
                    .containsExactly(40L, 24L));
  }

  @Test
  void inTextCsvAndPerfettosComputeView() {
    Report report = ShapeChecks.check(folder, "jcuda", launch -> launch.onStandIn(RESOURCES));

    assertThat(report.at(CudaShapes.class, "narrow").get(0).launch().limiter())
        .isEqualTo("registers");
    assertThat(report.at(CudaShapes.class, "hungry").get(0).launch().limiter())
        .isEqualTo("shared-memory");
    Report.Site fill = report.named("memset").get(0);
    assertThat(fill.bytesPerS()).isEqualTo(1e9 * CudaShapes.BYTES / fill.gpuNs());
    assertThat(report("--all").replaceAll(" +", " "))
        .contains(
            "grid group share registers shared local waves occupancy kernel",
            "1000x2 16x6 100% 72 0.98 KiB 512 B 1.68 42% by registers indexed",
            "1000 128 100% 72 40.0 KiB 512 B 1.52 31% by shared-memory indexed",
            "339 GB/s 1.00 MiB memset");
    assertThat(report("--format", "csv"))
        .contains(
            ",bytes_per_s,grid,block,share,registers,shared_bytes,local_bytes,occupancy,limiter,waves,",
            ",,1000x2x1,16x6x1,1.0,72,1000,512,0.421875,registers,1.68",
            ",memset," + fill.bytesPerS() + ",,,");
    String arguments =
        Stream.of(
                "grid_size",
                "workgroup_size",
                "thread_count",
                "registers_per_thread",
                "shared_mem_dynamic",
                "local_mem_per_thread",
                "occupancy_limit_registers",
                "occupancy_limit_shared_mem",
                "occupancy_limit_warps",
                "occupancy_limit_blocks",
                "sm__maximum_warps_avg_per_active_cycle",
                "sm__maximum_warps_per_active_cycle_pct",
                "occupancy_limiter",
                "arch")
            .map(name -> "extract_arg(arg_set_id, '" + name + "')")
            .collect(Collectors.joining(" || ' ' || "));
    List<List<String>> rows =
        Perfetto.query(
            folder.resolve(Launch.TRACE),
            "select %s || ' ' || round(extract_arg(arg_set_id, 'waves_per_multiprocessor'), 2), count(*) from gpu_slice where render_stage_category = 2 group by 1 order by 1"
                .formatted(arguments),
            "select extract_arg(arg_set_id, 'bytes_per_s') from gpu_slice where name = 'memset'");
    assertThat(rows.get(0))
        .containsExactly(
            "1000 128 128000 72 40000 512 7 5 16 32 20 31.25 shared-memory Hopper sm_90 1.52\t3",
            "2000 96 192000 72 0 512 9 114 21 32 27 42.1875 registers Hopper sm_90 1.68\t3");
    assertThat(Double.parseDouble(rows.get(1).get(0)))
        .isCloseTo(fill.bytesPerS(), withinPercentage(1e-6));
  }

  /** The second launch has more local memory than the first, by an argument. */
  @ParameterizedTest
  @ValueSource(strings = {"jocl", "native"})
  void openClAsClGetKernelWorkGroupInfoTellsIt(String way) {
    Map<String, Double> driver =
        ClStack.onPocl7(new Launch(folder, OpenClShapes.class, way))
            .first(Project.library("jna"))
            .agent()
            .run()
            .succeeded()
            .figures();

    List<Report.Site> rows = Report.in(folder).whole().named("tile");
    assertThat(rows)
        .map(row -> row.launch().sharedBytes())
        .containsExactlyInAnyOrder(
            driver.get("small").longValue(), driver.get("large").longValue());
    assertThat(driver.get("large") - driver.get("small")).isEqualTo(3072);
    assertThat(rows)
        .map(Report.Site::launch)
        .allSatisfy(
            launch -> {
              assertThat(launch.grid()).containsExactly(4L, 1L, 1L);
              assertThat(launch.block()).containsExactly(64L, 1L, 1L);
              assertThat(launch.localBytes()).isEqualTo(driver.get("private").longValue());
              assertThat(launch.attributes())
                  .containsEntry("max_group_size", "" + driver.get("largest").longValue())
                  .containsEntry("group_size_multiple", "" + driver.get("multiple").longValue());
              assertThat(launch.occupancy()).isNull();
            });
  }

  private String report(Object... options) {
    Object[] words = Stream.concat(Stream.of("report", Launch.TRACE), Stream.of(options)).toArray();
    return Command.gpuagent(folder, words).run().succeeded().out();
  }
}
