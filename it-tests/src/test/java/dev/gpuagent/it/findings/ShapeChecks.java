package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** What a recording of {@link CudaShapes} must show, on the stand-in and on a GPU alike. */
public final class ShapeChecks {
  private ShapeChecks() {}

  /** The way is "jcuda", "events" or "native". */
  public static Report check(Path folder, String way, UnaryOperator<Launch> setUp) {
    boolean past = way.equals("native");
    Launch launch =
        (past ? new Launch(folder, CudaShapes.class, way) : new Launch(folder, CudaShapes.class))
            .first(Project.library("jna"))
            .agent(way.equals("events") ? "cupti=off" : "");
    Map<String, Double> driver = setUp.apply(launch).run().succeeded().figures();
    Report report = Report.in(folder).whole();
    String prefix = past ? "native-" : "";
    expect(report, prefix, "narrow", List.of(1000L, 2L, 1L), List.of(16L, 6L, 1L), 0, driver);
    expect(report, prefix, "hungry", List.of(1000L, 1L, 1L), List.of(128L, 1L, 1L), 40_000, driver);
    assertThat(driver.get("local")).isGreaterThanOrEqualTo(512);
    return report;
  }

  private static void expect(
      Report report,
      String prefix,
      String shape,
      List<Long> grid,
      List<Long> block,
      long dynamicBytes,
      Map<String, Double> driver) {
    Report.Geometry launch = report.at(CudaShapes.class, prefix + shape).get(0).launch();
    double blocks = driver.get(shape);
    assertThat(launch)
        .usingRecursiveComparison()
        .ignoringFields("attributes", "limiter")
        .isEqualTo(
            new Report.Geometry(
                grid,
                block,
                1,
                driver.get("registers").longValue(),
                driver.get("shared").longValue() + dynamicBytes,
                driver.get("local").longValue(),
                blocks * block.get(0) * block.get(1) / driver.get("threads"),
                null,
                grid.get(0) * grid.get(1) / (blocks * driver.get("multiprocessors")),
                null));
  }
}
