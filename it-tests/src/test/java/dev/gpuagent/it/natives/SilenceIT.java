package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whoever uses a GPU under the agent hears from it. */
class SilenceIT {
  private static final String LINE =
      "gpuagent: the program uses %s, whose GPU work is not recorded\n";

  @TempDir Path folder;

  /** The loaders are Debian's, but for HIP's, which is too large. */
  @ParameterizedTest
  @CsvSource({
    "Vulkan, libvulkan.so.1, vkEnumerateInstanceVersion",
    "Vulkan, class, org.lwjgl.vulkan.VK",
    "Level Zero, libze_loader.so.1, zeInit",
    "HIP, amdhip64, hipInit"
  })
  void anApiThatIsNotRecordedGetsOneLineAndNoTrace(String api, String library, String function) {
    Project.write(folder.resolve("hip.c"), "int hipInit(void) { return 0; }\n");
    new Command(folder, "gcc", "-shared", "-o", "libamdhip64.so", "hip.c").run().succeeded();
    Result run = launch(library, function).flags("-Djna.library.path=" + folder).run();

    assertThat(run.succeeded().err()).isEqualTo(LINE.formatted(api));
    assertThat(Project.traces(folder)).isEmpty();
  }

  @Test
  void besideItNoIdleTimeIsExplained() {
    launch("c", "getpid", "opencl").run().succeeded();
    assertThat(Report.in(folder).whole().findings())
        .anyMatch(each -> each.rule().equals("idle-gap"));

    Result run = launch("libvulkan.so.1", "vkEnumerateInstanceVersion", "opencl").run();

    assertThat(run.succeeded().err()).startsWith(LINE.formatted("Vulkan")).contains("not complete");
    Report report = Report.in(folder);
    assertThat(report.count("add")).isEqualTo(50);
    assertThat(report.complete()).isFalse();
    assertThat(report.idle()).extracting(Report.Idle::cause).containsExactly("unknown");
    assertThat(report.findings()).allMatch(each -> each.costNs() == 0);
  }

  @Test
  void jshellShowsTheSummary() {
    Project.write(
        folder.resolve("launch.jsh"),
        """
        var cl = dev.gpuagent.it.programs.binding.OpenCl.open();
        var queue = cl.queue(0);
        var add = cl.kernel("add", cl.buffer(64), 1);
        for (int i = 0; i < 5; i++) cl.launch(queue, add, 64);
        cl.finish(queue);
        /exit
        """);
    Command jshell =
        new Command(
            folder,
            "bash",
            "-c",
            "\"$@\" 2>&1 | cat",
            "jshell",
            Jdk.V17.tool("jshell"),
            "-J-Djava.util.prefs.userRoot=" + folder,
            "--class-path",
            Project.TEST_CLASSES + ":" + Project.library("jocl"),
            "-R-javaagent:" + Project.JAR,
            "launch.jsh");

    assertThat(jshell.run().succeeded().out())
        .containsPattern(" 5 .* add\\s+REPL")
        .contains("Trace: ");
  }

  private Launch launch(Object... arguments) {
    return new Launch(
            folder, Stream.concat(Stream.of(OtherApi.class), Stream.of(arguments)).toArray())
        .first(Project.library("jna"), Project.artifact("org.lwjgl:lwjgl-vulkan:3.3.6"))
        .agent();
  }
}
