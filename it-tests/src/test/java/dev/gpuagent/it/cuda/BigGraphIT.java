package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BigGraphIT {
  @TempDir Path folder;

  @Test
  void everySliceHasItsAttributes() {
    Report report = recordWithoutAdviceOnItsWaits("");
    long operations = BigGraph.KERNELS * BigGraph.STEPS;
    long slices = operations - report.omitted();

    assertThat(report.countAt(BigGraph.class, "step")).isEqualTo(operations);
    assertThat(slices).isGreaterThan(10L * BigGraph.KERNELS);
    List<String> keys =
        List.of(
            "graph_id",
            "graph_node_id",
            "launch.workgroup_size.x",
            "registers_per_thread",
            "shared_mem_dynamic",
            "shared_mem_static");
    Stream<String> counts = keys.stream().map("count(extract_arg(arg_set_id, '%s'))"::formatted);
    assertThat(
            Perfetto.query(
                folder.resolve(Launch.TRACE),
                "select count(*), " + String.join(", ", counts.toList()) + " from gpu_slice",
                "select count(distinct extract_arg(arg_set_id, 'graph_node_id')) from gpu_slice"))
        .containsExactly(
            List.of(slices + ("\t" + slices).repeat(keys.size())), List.of("" + BigGraph.KERNELS));
  }

  @Test
  void aGraphThatIsTimedAsAWholeIsNoSingleLaunchEither() {
    assertThat(recordWithoutAdviceOnItsWaits("cupti=off").count("graph")).isEqualTo(BigGraph.STEPS);
  }

  private Report recordWithoutAdviceOnItsWaits(String option) {
    Result run = new Launch(folder, BigGraph.class).onStandIn().agent(option).run().succeeded();
    Report report = Report.in(folder).exact();

    assertThat(run.err()).contains("Trace:").doesNotContain("sync-per-launch");
    assertThat(report.findings())
        .extracting(Report.Finding::rule)
        .doesNotContain("sync-per-launch");
    return report;
  }
}
