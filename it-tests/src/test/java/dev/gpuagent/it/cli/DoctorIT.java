package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What doctor finds, and the fix for what it does not. */
class DoctorIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void findsTheJdkAndOpenCl(Jdk jdk) {
    Result run = doctor("").on(jdk).run().succeeded();
    assertThat(run.err()).isEmpty();
    assertThat(run.out())
        .containsPattern("JDK +found .* " + jdk.name().substring(1) + "\\b")
        .containsPattern("Calls +found +native interception sees")
        .containsPattern("OpenCL +found .*PoCL");
  }

  @Test
  void findsCudaCuptiAndNvml() {
    assertThat(doctor("").onStandIn().run().succeeded().out())
        .containsPattern("(?i)CUDA +found .*stand-in")
        .containsPattern("CUPTI +found .*libcupti")
        .containsPattern("NVML +found .*energy")
        .doesNotContainPattern("(?m)^(?!Energy)\\w+ +missing");
  }

  @Test
  void givesTheFixForACuptiThatIsNotThere() {
    assertThat(doctor("cupti=nowhere").onStandIn().run().succeeded().out())
        .containsPattern("CUPTI +missing .*nowhere\n +fix: .*cuda-cupti");
  }

  @Test
  void givesTheFixForAMachineWithoutDevices() {
    Launch launch =
        doctor("").environment("OCL_ICD_VENDORS", folder).environment("CUDA_VISIBLE_DEVICES", "");
    assertThat(launch.run().succeeded().out())
        .containsPattern("OpenCL +missing .*no device\n +fix: .*pocl-opencl-icd")
        .containsPattern("CUDA +missing .*\n +fix: .*driver");
  }

  @Test
  void namesTheModulesThatARuntimeLacks() {
    assertThat(doctor("").flags("--limit-modules", "java.base").run().succeeded().out())
        .contains("no module java.instrument", "no module jdk.attach", "no module jdk.management")
        .containsPattern("OpenCL +found");
  }

  @Test
  void failsWhereItsNativeCodeCannotRun() {
    Result run = Mounts.tmpfs(doctor("tmpdir=tmp"), folder.resolve("tmp"), "noexec").run();
    assertThat(run.status()).isOne();
    assertThat(run.out()).containsPattern("Native +missing .*tmpdir=");
  }

  private Launch doctor(String options) {
    return new Launch(folder, "-jar", Project.JAR, "doctor", "-o", options);
  }
}
