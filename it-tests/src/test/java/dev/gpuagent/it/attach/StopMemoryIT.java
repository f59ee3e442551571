package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stop gives the tables' pages back, with no collection. */
class StopMemoryIT {
  private static final Pattern WRITABLE =
      Pattern.compile("(?ms)^\\S+ rw-p .*?^Size: +(\\d+).*?^Anonymous: +(\\d+)");

  /** With memory=2g, the table of records is the only writable mapping that is this large. */
  private static final long TABLE_KIB = 800 << 10;

  @Test
  void theTablesAreNotResidentAfterAStop(@TempDir Path folder) {
    try (Running program =
        new Launch(folder, Stepwise.class)
            .flags(AttachIT.LISTENING, "-Xmx700m", "-XX:+UseSerialGC", "-XX:MetaspaceSize=200m")
            .start()
            .awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE, "-o", "memory=2g")
          .run()
          .succeeded();
      program.ask("50000");
      long recording = residentKib(program);
      Command.gpuagent(folder, "stop", program.pid()).run().succeeded();

      // The system may have joined a small neighbour to the mapping.
      assertThat(residentKib(program)).isLessThan(recording / 2);
      assertThat(program.ask("1")).isEqualTo("50001");
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(50_000);
  }

  private static long residentKib(Running program) {
    return WRITABLE
        .matcher(Project.read(Path.of("/proc/" + program.pid() + "/smaps")))
        .results()
        .filter(mapping -> Long.parseLong(mapping.group(1)) > TABLE_KIB)
        .mapToLong(mapping -> Long.parseLong(mapping.group(2)))
        .sum();
  }
}
