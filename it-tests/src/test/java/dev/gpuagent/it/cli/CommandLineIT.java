package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Help, the version and wrong usage. */
class CommandLineIT {
  private static final List<String> COMMANDS =
      List.of("doctor", "list", "attach", "status", "stop", "report", "diff", "merge");

  @TempDir Path folder;

  @Test
  void helpNamesEveryCommandAndTheAgentsOptions() {
    Result help = Command.gpuagent(folder, "--help").run().succeeded();
    assertThat(help.err()).isEmpty();
    COMMANDS.forEach(command -> assertThat(help.out()).contains("\n  " + command + " "));
    assertThat(help.out()).contains("-javaagent:gpuagent.jar", "gpuagent-%p.pftrace");
    assertThat(Command.gpuagent(folder).run()).isEqualTo(new Result(2, "", help.out()));
  }

  @ParameterizedTest
  @FieldSource("COMMANDS")
  void eachCommandHasItsOwnHelp(String command) {
    Result help = Command.gpuagent(folder, command, "--help").run().succeeded();
    assertThat(help.err()).isEmpty();
    assertThat(help.out()).startsWith("Usage: java -jar gpuagent.jar " + command + " ");
    assertThat(help.out().lines()).allMatch(line -> line.length() <= 100);
  }

  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void theVersionIsTheBuilds(Jdk jdk) throws IOException {
    try (JarFile jar = new JarFile(Project.JAR.toFile())) {
      String version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
      assertThat(new Launch(folder, "-jar", Project.JAR, "--version").on(jdk).run())
          .isEqualTo(new Result(0, "gpuagent " + version + "\n", ""));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "reprot, report",
    "report, TRACE",
    "report a --format xml, collapsed",
    "report a --fromat json, --format",
    "status soon, PID",
    "doctor -o tmpdri=a, tmpdir",
    "--frobnicate, --frobnicate"
  })
  void wrongUsageIsNamedWithStatus2(String words, String hint) {
    Result run = Command.gpuagent(folder, (Object[]) words.split(" ")).run();
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.messages()).hasSize(1);
    assertThat(run.err()).contains(hint).endsWith(" --help\n").doesNotContain("Exception");
  }
}
