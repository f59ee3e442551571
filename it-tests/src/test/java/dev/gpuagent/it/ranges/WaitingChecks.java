package dev.gpuagent.it.ranges;

import static dev.gpuagent.it.ranges.WaitingProgram.ROUNDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Report;
import java.util.List;
import java.util.Map;

/** What a recording of {@link WaitingProgram} must show, on the stand-in and on a GPU alike. */
public final class WaitingChecks {
  private WaitingChecks() {}

  /** Of the step alternate. */
  public static void alternate(Report report) {
    assertThat(report.exact().sites()).hasSize(3);
    expect(report, "first", ROUNDS, ROUNDS);
    expect(report, "second", 2 * ROUNDS, 2 * ROUNDS);
    expect(report, "own", 5, 0);
    assertThat(NvtxChecks.launchesByRange(report))
        .isEqualTo(
            Map.of(
                "run", (long) ROUNDS,
                "run/batch", (long) ROUNDS,
                "second", 2L * ROUNDS,
                "second/run", 2L * ROUNDS,
                "second/run/batch", 2L * ROUNDS));
  }

  static void expect(Report report, String mark, long count, long inferred) {
    assertThat(report.at(WaitingProgram.class, mark))
        .as(mark)
        .extracting(row -> List.of(row.count(), row.inferred()))
        .containsExactly(List.of(count, inferred));
  }
}
