package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Relay;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A JVM whose user has no passwd entry has no file in hsperfdata, where the JDK looks for JVMs. */
class NamelessUserIT {
  private static final String[] NAMELESS = {"unshare", "--map-user=54321", "--map-group=54321"};

  @TempDir Path folder;
  @TempDir Path commandFolder;

  @Test
  void everyCommandWorksForAndAsSuchAUser() {
    assumeThat(new Command(folder, "unshare", NAMELESS[1], "true").run().status()).isZero();
    try (Running program =
        new Launch(folder, Relay.class, "first", "--second")
            .through(NAMELESS)
            .flags(AttachIT.LISTENING, "-Dpassword=secret")
            .start()
            .awaitOutput("ready")) {
      long pid = program.pid();
      String row = "(?m)^" + pid + " +OpenCL +" + Relay.class.getName() + " first --second$";
      assertThat(Command.gpuagent(commandFolder, "list").run().succeeded().out())
          .containsPattern(row);
      assertThat(asItsUser(pid, "list")).containsPattern(row);

      asItsUser(pid, "attach", pid, "-f", Launch.TRACE);
      assertThat(Command.gpuagent(commandFolder, "status", pid).run().succeeded().out())
          .startsWith("recording to");
      assertThat(asItsUser(pid, "top", pid)).contains("GPU time");
      assertThat(asItsUser(pid, "stop", pid)).contains("blend");
      assertThat(asItsUser(pid, "status", pid)).isEqualTo("not recording\n");
      program.finish().succeeded();
    }
    assertThat(commandFolder.toFile().list()).containsExactly(Launch.TRACE);
    assertThat(Report.in(commandFolder).exact().count("blend")).isPositive();
  }

  private String asItsUser(long pid, Object... arguments) {
    return new Launch(
            commandFolder,
            Stream.concat(Stream.of("-jar", Project.JAR), Arrays.stream(arguments)).toArray())
        .through("nsenter", "--user", "--preserve-credentials", "--target", "" + pid)
        .run()
        .succeeded()
        .out();
  }
}
