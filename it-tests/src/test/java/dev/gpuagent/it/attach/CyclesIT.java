package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Quirks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hundred recordings of a busy JVM leave nothing behind. */
class CyclesIT {
  @TempDir Path folder;

  @Test
  void leaksNoThreadLoaderFileOrHandle() throws Exception {
    try (Running program =
        Quirks.under(new Launch(folder, Relay.class), "none")
            .flags(AttachIT.LISTENING)
            .start()
            .awaitOutput("ready")) {
      VirtualMachine jvm = VirtualMachine.attach("" + program.pid());
      cycle(jvm, program, 0);
      Held first = held(program);
      for (int i = 1; i < 100; i++) {
        cycle(jvm, program, i);
      }
      assertThat(held(program)).isEqualTo(first);
      assertThat(first.threads()).isEmpty();
      jvm.detach();
      program.finish().succeeded();
    }
    assertThat(Quirks.in(folder).events()).isZero();
    assertThat(Quirks.in(folder).queues()).isEqualTo(2);
    assertThat(Project.traces(folder)).hasSize(100);
    Report report = Report.in(folder, ".");
    assertThat(report.complete()).as("complete, given %s", report.missing()).isTrue();
    assertThat(report.count("blend")).isGreaterThan(100 * 6);
  }

  private void cycle(VirtualMachine jvm, Running program, int number) throws Exception {
    jvm.loadAgent(Project.JAR.toString(), "quiet,file=" + number + ".pftrace");
    AttachIT.awaitRounds(program, 2);
    jvm.loadAgent(Project.JAR.toString(), "stop");
  }

  private record Held(List<String> threads, long loaders, long files) {}

  private Held held(Running program) throws IOException {
    jcmd(program, "GC.run");
    try (Stream<Path> files = Files.list(Path.of("/proc/" + program.pid() + "/fd"))) {
      return new Held(
          jcmd(program, "Thread.print").filter(line -> line.startsWith("\"gpuagent")).toList(),
          jcmd(program, "VM.classloader_stats")
              .filter(line -> line.contains("dev.gpuagent"))
              .count(),
          files
              .map(CyclesIT::target)
              .filter(name -> name.startsWith("/") && !name.matches("/(proc|sys)/.*"))
              .count());
    }
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException closed) {
      return "";
    }
  }

  private Stream<String> jcmd(Running program, String command) {
    return new Command(folder, Jdk.V17.tool("jcmd"), program.pid(), command)
        .run()
        .succeeded()
        .out()
        .lines();
  }
}
