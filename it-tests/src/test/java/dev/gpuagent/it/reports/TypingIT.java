package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files and pipes as people use them. */
class TypingIT {
  @TempDir Path folder;

  @Test
  void aGzippedTraceOpensAloneAndInAFolder() throws IOException {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("run.pftrace.gz")))) {
      Files.copy(Fixtures.CUDA, out);
    }
    assertThat(Report.in(folder, "run.pftrace.gz"))
        .isEqualTo(Report.in(folder, "."))
        .isEqualTo(Report.in(folder, Fixtures.CUDA));
  }

  @Test
  void aReaderThatHasSeenEnoughEndsTheReportQuietly() {
    Launch launch =
        new Launch(folder, "-jar", Project.JAR, "report", Fixtures.CUDA)
            .through("bash", "-c", "set -o pipefail; \"$@\" | true", "bash");
    assertThat(launch.run()).isEqualTo(new Result(0, "", ""));
  }

  @Test
  void aPathThatTheLocaleCannotSpellGetsItsCause() {
    Launch launch =
        new Launch(folder, "-jar", Project.JAR, "report")
            .through("bash", "-c", "LC_ALL=C \"$@\" $'gr\\303\\266.pftrace'", "bash");
    assertThat(launch.run().messages()).singleElement().asString().contains("set LC_ALL=C.UTF-8");
    Launch inFolder =
        new Launch(folder, Awkward.class, "plain")
            .through(
                "bash",
                "-c",
                "d=$'gr\\303\\266'; mkdir $d; (cd $d; LC_ALL=C \"$@\"); ls | wc -l; rm -r $d",
                "bash");
    Result run = inFolder.agent().run().succeeded();
    assertThat(run.messages()).singleElement().asString().contains("set LC_ALL=C.UTF-8");
    assertThat(run.out()).isEqualTo("result 200\n1\n");
  }

  @Test
  void aRerunTakesThePlaceOfAllOfAnOlderRunsFiles() throws IOException {
    new Launch(folder, Awkward.class, "manyLaunches").agent("maxsize=64k,keep=3").run().succeeded();
    Path unrelated = Files.copy(Fixtures.OPENCL, folder.resolve("run.99.pftrace"));
    new Launch(folder, Awkward.class, "plain").agent("stacks=no").run().succeeded();

    assertThat(Project.traces(folder)).containsExactly(unrelated, folder.resolve(Launch.TRACE));
    assertThat(Report.in(folder).whole().named("add"))
        .extracting(Report.Site::site, Report.Site::count)
        .containsExactly(tuple(null, 200L));
  }

  @Test
  void aFileWhoseSuccessorCannotBeWrittenIsNotComplete() {
    // With a number, the name is too long for the file system.
    String name = "n".repeat(247) + ".pftrace";
    new Launch(folder, Awkward.class, "manyLaunches")
        .agent("maxsize=64k,file=" + name)
        .run()
        .succeeded();

    Report report = Report.in(folder, name);
    assertThat(report.complete()).isFalse();
    assertThat(report.missing())
        .containsExactly(
            new Report.Missing(
                "fault", "its next file could not be written: File name too long", 1));
  }
}
