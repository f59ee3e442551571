package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A recording is complete only with all its files. */
class MissingFilesIT {
  private static final String NOT_COMPLETE = "figures are not complete: a recording lacks its ";

  @TempDir static Path recorded;
  private static int files;
  @TempDir Path folder;

  @BeforeAll
  static void record() {
    new Launch(recorded, Awkward.class, "manyLaunches").agent("maxsize=16k").run().succeeded();
    files = Project.traces(recorded).size();
    assertThat(files).isGreaterThan(2);
  }

  @ParameterizedTest
  @CsvSource({"0, file 0 (keep=", "1, file 1", "-1, files from"})
  void withoutOneItIsNotCompleteAlsoWhenMerged(int number, String which) throws IOException {
    Path lacking = part(Math.floorMod(number, files));
    Path rest = Files.createDirectory(folder.resolve("rest"));
    for (Path file : Project.traces(recorded)) {
      if (!file.equals(lacking)) {
        Files.copy(file, rest.resolve(file.getFileName()));
      }
    }

    assertThat(run("merge", "-o", "merged.pftrace", rest).succeeded().messages())
        .singleElement()
        .asString()
        .contains("a file that is not among these");
    assertThat(run("report", "merged.pftrace").succeeded().out())
        .startsWith("The " + NOT_COMPLETE + which);
    Result later = run("diff", recorded, rest, "--fail-over", 10);
    assertThat(later.status()).isOne();
    assertThat(later.out().lines().skip(1).findFirst().orElseThrow())
        .startsWith("The later run's " + NOT_COMPLETE + which);
    assertThat(Report.in(folder, "merged.pftrace", lacking).exact().count("add")).isEqualTo(20_000);
  }

  @Test
  void oneFileAloneIsNoBaseline() {
    Result gated = run("diff", part(0), recorded, "--fail-over", 100_000);
    Result ungated = run("diff", part(0), recorded, "--format", "json").succeeded();

    assertThat(gated.status()).isOne();
    assertThat(gated.out())
        .startsWith("Failed: the earlier recording is not complete")
        .contains("\nThe earlier run's " + NOT_COMPLETE + "files from 1 on");
    assertThat(ungated.out()).contains("\"complete\": false", "lacks its files from 1 on");
    assertThat(ungated.err()).contains(NOT_COMPLETE);
    assertThat(run("diff", recorded, recorded, "--fail-over", 1).succeeded().out())
        .contains("Passed")
        .doesNotContain("not complete");
  }

  private static Path part(int number) {
    return recorded.resolve(number == 0 ? Launch.TRACE : "run." + number + ".pftrace");
  }

  private Result run(Object... arguments) {
    return Command.gpuagent(folder, arguments).run();
  }
}
