package dev.gpuagent.it.energy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangesIT {
  @TempDir static Path folder;

  @BeforeAll
  static void record() {
    new Launch(folder, Ranges.class).agent().onStandIn(Board.SCENARIO).run().succeeded();
  }

  @Test
  void aRangeAddsUpWhatItsThreadLaunchedInItAndInThoseWithin() {
    List<Report.Group> ranges = EnergyChecks.read(folder).groups().get("range");

    assertThat(ranges)
        .extracting(Report.Group::name, Report.Group::count)
        .containsExactlyInAnyOrder(
            tuple("set-up", 1L),
            tuple("step", 4 * 76L),
            tuple("step/forward", 4 * 33L),
            tuple("step/update", 4 * 41L));
    assertThat(ranges).allMatch(range -> range.gpuNs() == range.count() * Board.KERNEL_NS);
    // The first kernel can be over before the sensor's first reading, and then has no joules.
    Map<String, Double> joules =
        ranges.stream()
            .filter(range -> range.name().startsWith("step"))
            .collect(toMap(Report.Group::name, Report.Group::energyJ));
    assertThat(joules.get("step/forward")).isCloseTo(1.32 * Board.HOT_WATTS, withinPercentage(5));
    assertThat(joules.get("step/update")).isCloseTo(1.64 * Board.COOL_WATTS, withinPercentage(5));
    assertThat(joules.get("step"))
        .isGreaterThan(joules.get("step/forward") + joules.get("step/update"))
        .isCloseTo(1.32 * Board.HOT_WATTS + 1.72 * Board.COOL_WATTS, withinPercentage(5));
  }

  @Test
  void rangesNestOnTheTimelineAroundTheirCalls() {
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select parent.name, child.name, count(*) from slice child"
                    + " left join slice parent on parent.id = child.parent_id"
                    + " where child.category in ('range', 'launch') and child.dur > 0 group by 1, 2"))
        .containsExactlyInAnyOrder(
            "NULL\tset-up\t1",
            "set-up\tcuLaunchKernel\t1",
            "NULL\tstep\t4",
            "step\tforward\t4",
            "step\tupdate\t4",
            "forward\tcuLaunchKernel\t132",
            "update\tcuLaunchKernel\t164",
            "step\tcuLaunchKernel\t8",
            "NULL\tcuLaunchKernel\t12");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "csv"})
  void reportsListThem(String format) {
    Result report =
        Command.gpuagent(folder, "report", "--format", format, "--by", "range", Launch.TRACE).run();

    assertThat(report.succeeded().out()).contains("set-up", "step/forward", "step/update");
  }

  @Test
  void withoutTheAgentTheyDoNothing(@TempDir Path bare) {
    Result result = new Launch(bare, Ranges.class).onStandIn(Board.SCENARIO).run();

    assertThat(result).isEqualTo(new Result(0, "done\n", ""));
    assertThat(Project.traces(bare)).isEmpty();
  }
}
