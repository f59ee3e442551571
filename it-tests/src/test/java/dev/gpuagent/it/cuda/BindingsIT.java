package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.CudaLibraries;
import dev.gpuagent.it.programs.Framework;
import dev.gpuagent.it.programs.Linking;
import dev.gpuagent.it.programs.LwjglCuda;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to CUDA other than JCuda's driver and runtime classes. */
class BindingsIT {
  @TempDir Path folder;

  @Test
  void putsALibrarysKernelsOnTheLineThatCalledIt() {
    new Launch(folder, CudaLibraries.class).onStandIn().agent().run().succeeded();
    Report report = Report.in(folder).whole();
    assertThat(report.at(CudaLibraries.class, "gemm"))
        .extracting(site -> site.count() + " " + site.name())
        .containsExactlyInAnyOrder(
            "9 void standin::gemm<float, 128>(float const*, float const*, float*)",
            "9 void standin::reduce<float>(float*, int)");
    assertThat(report.at(CudaLibraries.class, "upload"))
        .extracting(Report.Site::bytes)
        .containsExactly(64L);
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select extract_arg(arg_set_id, 'debug.call_site') from slice where name = 'nvrtcCompileProgram'"))
        .singleElement()
        .asString()
        .endsWith(Marks.line(CudaLibraries.class, "compile"));
  }

  @Test
  void rewritesTheOtherLibrariesIntoValidClasses() {
    List<String> names =
        List.of(
            "jcuda.jcublas.JCublas",
            "jcuda.jcufft.JCufft",
            "jcuda.jcurand.JCurand",
            "jcuda.jcusparse.JCusparse");
    link(names, "bare.log").run().succeeded();
    Result run = link(names, "agent.log").agent().run().succeeded();

    assertThat(run.messages()).singleElement().asString().contains("no GPU work was done");
    for (String name : names) {
      assertThat(bytesLoaded(name, "agent.log"))
          .as(name)
          .isGreaterThan(bytesLoaded(name, "bare.log"));
      assertThat(Project.read(folder.resolve("agent.log")))
          .contains("End class verification for: " + name + "\n");
    }
  }

  private Launch link(List<String> names, String log) {
    return new Launch(folder, Stream.concat(Stream.of(Linking.class), names.stream()).toArray())
        .first(
            Stream.of("jcufft:11.8.0", "jcurand:11.8.0", "jcusparse:12.6.0")
                .map(name -> Project.artifact("org.jcuda:" + name))
                .toArray(Path[]::new))
        .flags("-Xlog:class+load=debug,class+init=info:" + log + ":tid");
  }

  /** The JVM logs a class's size on the next line of the thread that loaded it. */
  private int bytesLoaded(String name, String log) {
    Matcher size =
        Pattern.compile(
                "(?s)(\\[\\d+ *]) " + Pattern.quote(name) + " source: .*?\\1[^\\n]* bytes: (\\d+)")
            .matcher(Project.read(folder.resolve(log)));
    assertThat(size.find()).as(name).isTrue();
    return Integer.parseInt(size.group(2));
  }

  @Test
  void hooksNativeMethods() {
    Result run =
        new Launch(folder, Framework.User.class)
            .onStandIn()
            .agent("hook=" + Framework.class.getName() + ".run*")
            .run()
            .succeeded();
    assertThat(run.out())
        .as("its serialVersionUID")
        .isEqualTo(new Launch(folder, Framework.User.class).onStandIn().run().out());
    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Framework.class, "run")).isEqualTo(13);
    assertThat(report.sites())
        .filteredOn(site -> site.inferred() > 0)
        .extracting(Report.Site::count)
        .containsExactly(5L);
  }

  /** A thread that waits for the hooks in vain gives up after 10 s. */
  @Test
  void theAgentsOwnStartDoesNotWaitForTheHooks() {
    Result run =
        new Launch(folder, Framework.EarlyUser.class)
            .first(Project.library("jna"))
            .onStandIn()
            .agent("hook=" + Framework.EarlyUser.class.getName() + ".work")
            .run()
            .succeeded();

    assertThat(Integer.parseInt(run.out().strip())).as("seconds").isLessThan(10);
    assertThat(Report.in(folder).whole().count("framework_kernel")).isEqualTo(13);
  }

  @Test
  void saysWhenAHookMatchesNothing() {
    assertThat(
            new Launch(folder, Framework.User.class)
                .onStandIn()
                .agent("hook=com.acme.No.such")
                .run()
                .succeeded()
                .messages())
        .singleElement()
        .asString()
        .contains("com.acme.No.such matched no method");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cupti=off"})
  void recordsLwjgl(String option) {
    Result run =
        new Launch(folder, LwjglCuda.class)
            .onStandIn("stale-events-crash")
            .agent(option)
            .run()
            .succeeded();
    assertThat(run.out()).endsWith("1 16843009 0\n");
    expectLwjglsWork();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cupti=off"})
  void attachesToLwjgl(String option) {
    try (Running program =
        new Launch(folder, LwjglCuda.class).onStandIn().start().awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE, "-o", option)
          .run()
          .succeeded();
      program.finish().succeeded();
    }
    expectLwjglsWork();
  }

  private void expectLwjglsWork() {
    Report report = Report.in(folder).whole();
    assertThat(
            Stream.of("upload", "fill", "launch", "back")
                .flatMap(mark -> report.at(LwjglCuda.class, mark).stream()))
        .extracting(site -> site.name() + " " + site.count() + " " + site.bytes())
        .containsExactly("host to device 1 64", "memset 1 32", "blur 40 0", "device to host 1 64");
    assertThat(report.failedCalls())
        .singleElement()
        .extracting(Report.Failure::site)
        .asString()
        .endsWith(Marks.line(LwjglCuda.class, "failing"));
    if (report.sites().get(0).timing().equals("device")) {
      assertThat(report.gpuNs("blur")).isEqualTo(new Truth(folder).nanoseconds("blur"));
    }
  }
}
