package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent's options, as a program's user meets them. */
class OptionsIT {
  @TempDir Path folder;

  @Test
  void withNoOptionTheTraceIsNamedAfterTheProcess() {
    try (Running program = plain().flags("-javaagent:" + Project.JAR).start()) {
      Result run = program.finish().succeeded();
      Path trace = folder.resolve("gpuagent-" + program.pid() + ".pftrace");
      assertThat(Project.traces(folder)).containsExactly(trace);
      assertThat(run.out()).isEqualTo("result 200\n");
      assertThat(run.err()).contains(" 200 ", "busy", "Trace: " + trace, "ui.perfetto.dev");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "duratoin=5s, did you mean 'duration'?",
    "delay=soon, bad option delay",
    "out.pftrace, as in file=PATH"
  })
  void aBadOptionIsNamedAndTheProgramRunsUnprofiled(String option, String hint) {
    Result run = plain().agent(option).run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.err()).hasLineCount(1).contains(hint).endsWith("runs unprofiled\n");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void helpListsTheOptionsThatTheManualDoes() {
    Result run = plain().agent("help,quiet").run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    String manual = Project.read(Project.ROOT.resolve("docs/usage.md"));
    assertThat(run.err().lines().filter(line -> line.matches("  \\w.*")))
        .hasSizeGreaterThan(10)
        .allSatisfy(line -> assertThat(manual).contains("`" + line.strip().split("[= ]")[0]));
  }

  @Test
  void quietPrintsNothing() {
    assertThat(plain().agent("quiet").run()).isEqualTo(new Result(0, "result 200\n", ""));
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  @Test
  void verboseSaysWhatIsInterceptedAndWritten() {
    assertThat(plain().agent("verbose").run().succeeded().messages())
        .contains(
            "gpuagent: intercepting org.jocl.CL",
            "gpuagent: writing " + folder.resolve(Launch.TRACE));
  }

  @Test
  void theJarAndItsPathsMayHaveAnyName() throws IOException {
    Path jar = Files.createDirectory(folder.resolve("my tööls #1 100%")).resolve("profiler.jar");
    Files.copy(Project.JAR, jar);
    Result run =
        plain()
            .flags("-javaagent:" + jar + "=tmpdir=my temp,file=\"my runs/größe=1,2.pftrace\"")
            .run()
            .succeeded();
    assertThat(run.messages()).isEmpty();
    assertThat(Report.in(folder, "my runs/größe=1,2.pftrace").whole().count("add")).isEqualTo(200);
    new Launch(folder, "-jar", jar, "report", "my runs", "-o", "my page.html").run().succeeded();
    assertThat(folder.resolve("my page.html")).isNotEmptyFile();
  }

  private Launch plain() {
    return new Launch(folder, Awkward.class, "plain");
  }
}
