package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands do with the files that they are given. */
class FilesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "new/r.HTML, <!DOCTYPE html>",
    "r.json, {",
    "r.csv, 'site,kind'",
    "r.txt, The run is bound"
  })
  void theEndingPicksTheFormat(String name, String start) {
    Result result = run("report", Fixtures.CUDA, "-o", name).succeeded();

    assertThat(result.out()).isEmpty();
    assertThat(Project.read(folder.resolve(name)).strip()).startsWith(start);
  }

  @Test
  void skipChoosesCallSitesAnew() {
    Report report =
        Report.in(folder, Fixtures.CUDA, "--skip", "dev/gpuagent/examples/CudaNBody.simulate*");

    assertThat(report.sites()).isNotEmpty().allMatch(site -> site.site().contains(".main("));
  }

  @Test
  void aCutTraceIsReadUpToTheCut() throws IOException {
    byte[] whole = Files.readAllBytes(Fixtures.OPENCL);
    Files.write(folder.resolve("cut.pftrace"), Arrays.copyOf(whole, whole.length - 10));

    Report report = Report.in(folder, "cut.pftrace");

    assertThat(report.complete()).isFalse();
    assertThat(report.count("accelerate")).isBetween(1L, 120L);
    assertThat(run("report", "cut.pftrace", "--format", "csv").succeeded().err())
        .contains("is cut");
  }

  @ParameterizedTest
  @CsvSource({
    "missing, no such file",
    "empty, is empty",
    "foreign, is not a",
    "corrupt, is corrupt"
  })
  void aBadTraceGetsOneLineAndLeavesTheOlderOutput(String name, String message) throws IOException {
    Files.createFile(folder.resolve("empty"));
    Files.copy(Project.EXAMPLES, folder.resolve("foreign"));
    byte[] damaged = Files.readAllBytes(Fixtures.CUDA);
    damaged[damaged.length - 20] ^= 0x55;
    Files.write(folder.resolve("corrupt"), damaged);
    Path older = folder.resolve("out/older");
    run("merge", "-o", older, Fixtures.OPENCL).succeeded();
    byte[] kept = Files.readAllBytes(older);

    for (String command : new String[] {"report", "merge"}) {
      Result result = run(command, "-o", older, name);

      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).hasLineCount(1).contains(name, message);
      assertThat(older).hasBinaryContent(kept);
      assertThat(older.getParent().toFile().list()).containsExactly("older");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"report", "merge"})
  void anInputIsNeverOverwritten(String command) throws IOException {
    Path input = Files.copy(Fixtures.CUDA, folder.resolve("in.pftrace"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), input);

    assertThat(run(command, "-o", link, folder).status()).isEqualTo(2);
    assertThat(input).hasSameBinaryContentAs(Fixtures.CUDA);
  }

  @Test
  void aFullDiskIsAFailure() {
    Result toFile = run("merge", "-o", "/dev/full", Fixtures.CUDA);
    Result toOutput =
        new Command(
                folder,
                "bash",
                "-c",
                "\"$@\" > /dev/full",
                "bash",
                Jdk.V17.tool("java"),
                "-jar",
                Project.JAR,
                "report",
                Fixtures.CUDA)
            .run();

    assertThat(new Result[] {toFile, toOutput})
        .allMatch(result -> result.status() == 1 && result.err().contains("cannot be written"));
  }

  private Result run(Object... arguments) {
    return Command.gpuagent(folder, arguments).run();
  }
}
