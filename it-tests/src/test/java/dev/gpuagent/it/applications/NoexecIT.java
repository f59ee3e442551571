package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The folder that the agent unpacks its native code into forbids execution. */
class NoexecIT {
  @TempDir Path folder;

  @Test
  void anOpenClProgramRunsAndIsToldOfTmpdir() {
    Result run = noexec(new Launch(folder, Awkward.class, "plain")).agent().run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("tmpdir=");
  }

  @Test
  void aCudaProgramRunsAndIsToldOfTmpdir() {
    Result run = noexec(cuda()).agent().run().succeeded();
    assertThat(run.out()).isEqualTo(cuda().run().out());
    assertThat(run.messages()).singleElement().asString().contains("tmpdir=");
    assertThat(run.err()).doesNotContain("no working CUDA driver");
  }

  @Test
  void tmpdirMendsOpenCl() {
    Launch launch = noexec(new Launch(folder, Awkward.class, "plain"));
    Profiled.assertWhole(launch.agent("tmpdir=own/tmp", ClStack.SKIP).run(), folder);
    assertThat(folder.resolve("own/tmp")).isEmptyDirectory();
  }

  @Test
  void tmpdirMendsCupti() {
    assertThat(noexec(cuda()).agent("tmpdir=own/tmp").run().succeeded().messages()).isEmpty();
    assertThat(Report.in(folder).whole().named("accelerate"))
        .singleElement()
        .satisfies(site -> assertThat(site.timing()).isEqualTo("device"));
    assertThat(folder.resolve("own/tmp")).isEmptyDirectory();
  }

  private Launch cuda() {
    return Launch.example(folder, "CudaNBody", 10).onStandIn();
  }

  /** PoCL runs code from its cache too, so that stays where it is allowed. */
  private Launch noexec(Launch launch) {
    Path cache = folder.resolve("cache");
    return Mounts.tmpfs(launch, cache, "noexec")
        .environment("XDG_CACHE_HOME", cache)
        .environment("POCL_CACHE_DIR", Project.TARGET.resolve("pocl-cache"));
  }
}
