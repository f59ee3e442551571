package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A trace that cannot be written costs one line, and the program nothing. */
class BadDiskIT {
  @TempDir Path folder;

  @Test
  void aFileInPlaceOfTheFolder() {
    Project.write(folder.resolve("out"), "");
    assertOnlyTheSummary(launch("plain").agent("file=out/run.pftrace").run(), "is not a folder");
  }

  @Test
  void aReadOnlyDisk() {
    Launch launch = Mounts.tmpfs(launch("plain"), folder.resolve("out"), "ro");
    assertOnlyTheSummary(launch.agent("file=out/").run(), "Read-only file system");
  }

  @Test
  void aFileThatIsNotATraceIsKept() {
    Path notes = Project.write(folder.resolve("notes.txt"), "mine");
    assertOnlyTheSummary(launch("plain").agent("file=notes.txt").run(), "is not a trace");
    assertThat(notes).hasContent("mine");
  }

  @Test
  void aNameThatTheLocaleCannotSpell() {
    Launch launch = launch("plain").environment("LC_ALL", "C").agent("file=größe.pftrace");
    Result run = launch.run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("bad option file");
  }

  @Test
  void aDiskThatFillsUpLeavesACutTraceAndAWholeSummary() {
    // The timeline would stop in time, so another writer takes the room.
    Launch launch =
        Mounts.tmpfs(new Launch(folder, Stepwise.class), folder.resolve("out"), "size=1m")
            .through("sh", "-c", "\"$@\" && cp out/run.pftrace .", "sh");
    Result run;
    long launches;
    try (Running program = launch.agent("file=out/run.pftrace").start()) {
      Path disk = Path.of("/proc/" + program.pid() + "/root" + folder.resolve("out"));
      program.awaitOutput("ready\n").ask("2000");
      program.await("the trace", () -> disk.resolve(Launch.TRACE).toFile().length() > 10_000);
      new Command(disk, "sh", "-c", "cat /dev/zero >filler").run();
      program.await(
          "the line", () -> !program.ask("1000").isEmpty() && program.err().contains("No space"));
      launches = Long.parseLong(program.ask("1"));
      run = program.finish().succeeded();
    }
    assertThat(run.messages())
        .hasSizeBetween(1, 2)
        .last()
        .asString()
        .contains("No space left on device");
    assertThat(run.err()).contains(" " + launches + " ", "(cut short)");
    Report report = Report.in(folder);
    assertThat(report.complete()).isFalse();
    assertThat(report.count("add")).isBetween(1L, launches - 1);
  }

  @Test
  void aDiskThatNeverAnswersDoesNotHoldTheProgram() {
    new Command(folder, "mkfifo", Launch.TRACE).run().succeeded();
    Result run = launch("plain").withExitLimit().agent().run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("lacks its end");
  }

  private Launch launch(String habit) {
    return new Launch(folder, Awkward.class, habit);
  }

  private static void assertOnlyTheSummary(Result run, String reason) {
    assertThat(run.succeeded().out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("cannot write", reason);
    assertThat(run.err()).contains(" 200 ").doesNotContain("Trace: ");
  }
}
