package dev.gpuagent.it.ranges;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Report;
import java.util.Map;

/** What a recording of {@link NvtxProgram} must show, on the stand-in and on a GPU alike. */
public final class NvtxChecks {
  static final String WIDE = "wide \u00e9\u4e16\ud83d\ude00";

  private NvtxChecks() {}

  /** Of the steps register and tour. */
  public static void tour(Report report) {
    assertThat(launchesByRange(report.whole()))
        .isEqualTo(Map.of(WIDE, 1L, "a/b", 6L, "a/b/model:registered", 4L, "model:a/b", 8L));
    assertThat(report.countAt(NvtxProgram.class, "tour")).isEqualTo(31);
  }

  /** A range counts the launches of those within it too. */
  public static Map<String, Long> launchesByRange(Report report) {
    return report.groups().get("range").stream()
        .filter(group -> group.name() != null && !group.name().equals("(no range)"))
        .collect(toMap(Report.Group::name, Report.Group::count));
  }
}
