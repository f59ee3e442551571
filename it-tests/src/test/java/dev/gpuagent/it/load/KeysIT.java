package dev.gpuagent.it.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * However many keys a program invents, the agent keeps to a small heap and every parent is exact.
 */
class KeysIT {
  private static final long KEYS = ManyKeys.KEYS;

  @TempDir Path folder;

  @Test
  void rangesThatDifferInANumberBecomeOne() {
    Result run = run("numbered ranges", "cuda", "");

    assertThat(exact("cuda").groups().get("range"))
        .extracting(Report.Group::name, Report.Group::count)
        .containsExactly(tuple("train", KEYS), tuple("train/step (n)", KEYS));
    assertThat(run.err())
        .containsPattern(KEYS + " .* train\\R")
        .containsPattern(KEYS + " .* train/step \\(n\\)\\R");
  }

  @Test
  void otherRangesFoldIntoTheirParent() {
    Result run = run("named ranges", "opencl", "timeline=off");

    List<Report.Group> ranges = exact("opencl").groups().get("range");
    assertThat(ranges.get(0))
        .extracting(Report.Group::name, Report.Group::count)
        .containsExactly("train", KEYS);
    assertThat(ranges.stream().skip(1).mapToLong(Report.Group::count).sum()).isEqualTo(KEYS);
    assertThat(run.err()).containsPattern(KEYS + " .* train\\R").contains("train/(others)");
  }

  @Test
  void sizesThatNeverRepeatStayInOneRow() {
    run("sizes", "cuda", "timeline=off");

    Report report = exact("cuda");
    assertThat(report.gpuNs("nothing")).isEqualTo(new Truth(folder).nanoseconds("nothing"));
    assertThat(report.named("nothing").get(0).launch().attributes())
        .containsKey("registers_per_thread");
    assertThat(folder.resolve(Launch.TRACE).toFile().length())
        .as("less than a byte a launch")
        .isLessThan(KEYS);
  }

  /** The heap has the agent's 8 MiB, and what the collector needs to work in. */
  private Result run(String keys, String api, String option) {
    Launch launch =
        new Launch(folder, ManyKeys.class, keys, api)
            .flags("-Xmx16m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            .agent(option, ClStack.SKIP);
    Result run =
        (api.equals("cuda") ? launch.onStandIn("kernel nothing 2 200") : launch).run().succeeded();
    assertThat(run.messages()).isEmpty();
    return run;
  }

  private Report exact(String api) {
    Report report = Report.in(folder).exact();
    assertThat(report.countAt(ManyKeys.class, api)).isEqualTo(KEYS);
    return report;
  }
}
