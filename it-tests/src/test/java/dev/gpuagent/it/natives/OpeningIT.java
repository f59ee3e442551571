package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.CudaLibraries;
import dev.gpuagent.it.programs.NoGpu;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** When native interception starts, and what is said when it cannot. */
class OpeningIT {
  private static final String SHUT = "GPU work is not recorded, as native interception is off: ";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL"})
  void staysShutForAKnownBindingBesideAnotherJniLibrary(ClStack stack) {
    Launch launch = Way.withLate(stack.launch(folder, BesideABinding.class));
    assertThat(launch.agent("verbose").run().succeeded().err())
        .doesNotContain("native interception");
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"JOCL, plain, 200", "JOCL, asynchronous, 1", "LWJGL34_JDK25, plain, 200"})
  void aCallThatBothInterceptionsSeeIsRecordedOnce(ClStack stack, String habit, long launches) {
    Result run =
        stack.launch(folder, Awkward.class, habit).agent("Native=ON", "verbose").run().succeeded();
    assertThat(run.err())
        .contains("native interception sees OpenCL")
        .doesNotContain("Native interception saw");
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(launches);
  }

  @Test
  void soIsOneOfJCudas() {
    Result run =
        new Launch(folder, CudaLibraries.class)
            .onStandIn()
            .agent("native=on", "verbose")
            .run()
            .succeeded();
    assertThat(run.err()).contains("native interception sees CUDA");
    Report report = Report.in(folder).whole();
    assertThat(report.sites().stream().mapToLong(Report.Site::count).sum())
        .isEqualTo(new Truth(folder).operations());
    assertThat(report.countAt(CudaLibraries.class, "gemm")).isGreaterThan(9);
  }

  @Test
  void aMeterWaitsForTheHooks() {
    Result run =
        PoclLog.keptBy(Way.withLate(new Launch(folder, Metered.class))).agent().run().succeeded();
    assertThat(run.out()).isEqualTo(PoclLog.nanosecondsIn(folder, "add") + "\n");
  }

  @Test
  void namesAFrameworkThatIsNotRecorded() {
    Result run = Way.APARAPI.launch(folder).agent("native=off").run().succeeded();
    assertThat(run.messages())
        .containsExactly("gpuagent: Aparapi's " + SHUT + "the option native=off turns it off");
    assertThat(Report.in(folder).sites()).isEmpty();
  }

  @Test
  void saysSoIfItsLibraryCannotRun() {
    Launch launch =
        Mounts.tmpfs(
            ClStack.JNA.launch(folder, Awkward.class, "plain"), folder.resolve("tmp"), "noexec");
    Result run = launch.agent("tmpdir=tmp").run().succeeded();
    assertThat(run.out()).endsWith("result 200\n");
    assertThat(run.messages())
        .singleElement()
        .asString()
        .contains("the program's " + SHUT, "tmpdir=");
  }

  @Test
  void keepsToARefusalOfNativeAccess() {
    Result run =
        new Launch(folder, NoGpu.class)
            .on(Jdk.V25)
            .flags("--illegal-native-access=deny")
            .agent("native=on", "verbose")
            .run()
            .succeeded();
    assertThat(run.messages())
        .anyMatch(line -> line.contains("cannot start") && line.contains("--enable-native-access"));
  }

  @Test
  void saysThatCudaNeedsCupti() {
    Result run = Way.CUDA_FFM.launch(folder).onStandIn().agent("cupti=off").run().succeeded();
    assertThat(run.out()).endsWith("result 23\n");
    assertThat(run.messages())
        .contains(
            "gpuagent: native interception cannot see CUDA calls: it needs CUPTI, which the option cupti=off turns off");
  }

  /** NVIDIA's are held against the stand-in, which is built from their headers. */
  @Test
  void knowsSlotsAndParametersAsKhronosDoes() {
    Path sources = Project.ROOT.resolve("backends/src/main/java/dev/gpuagent/backends/opencl");
    String tables =
        Project.read(sources.resolve("OpenClCalls.java"))
            + Project.read(sources.resolve("DispatchTables.java"));
    List<String> checks =
        Pattern.compile("\"(cl\\w+)\", (\\d+)(?:, (\\d+))?\\)")
            .matcher(tables)
            .results()
            .map(
                entry ->
                    "_Static_assert(offsetof(cl_icd_dispatch, %1$s) == 8 * %2$s, \"%1$s\");"
                            .formatted(entry.group(1), entry.group(2))
                        + (entry.group(3) == null
                            ? ""
                            : " table->%s(0%s);"
                                .formatted(
                                    entry.group(1),
                                    ", 0".repeat(Integer.parseInt(entry.group(3)) - 1))))
            .toList();
    assertThat(checks).hasSize(75);
    Path source =
        Project.write(
            folder.resolve("check.c"),
            "#include <stddef.h>\n#include <CL/cl_icd.h>\nvoid check(cl_icd_dispatch *table) {\n"
                + String.join("\n", checks)
                + "\n}\n");
    new Command(folder, "gcc", "-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=300", source)
        .run()
        .succeeded();
  }

  /** Has a JNI library that does no GPU work, and then uses a binding. */
  public static final class BesideABinding {
    public static void main(String[] arguments) throws Exception {
      System.out.println(Late.lookUps());
      Awkward.main(new String[] {"plain"});
    }
  }
}
