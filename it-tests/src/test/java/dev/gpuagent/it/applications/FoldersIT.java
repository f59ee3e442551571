package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.Stage;
import dev.gpuagent.it.natives.Way;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.NoGpu;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The folders that the agent unpacks its native code into, and loads any from. */
class FoldersIT {
  @TempDir Path folder;

  @Test
  void aHomeThatForbidsExecutionDoesNotMatter() {
    Path home = folder.resolve("home");
    Launch launch =
        Mounts.tmpfs(cuda(), home, "noexec").flags("-Duser.home=" + home).environment("HOME", home);

    assertThat(launch.agent().run().succeeded().messages()).isEmpty();
    assertTimedByCupti();
  }

  @ParameterizedTest
  @ValueSource(strings = {"noexec", "ro", "size=16k"})
  void anotherFolderStandsInForTheTemporaryOne(String mount) {
    Path temporary = folder.resolve("tmp");
    Launch launch = Mounts.tmpfs(Way.LATE.launch(folder), temporary, mount);

    assertThat(launch.flags("-Djava.io.tmpdir=" + temporary).agent().run().succeeded().messages())
        .isEmpty();
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(Stage.FIRST + Stage.SECOND);
  }

  @Test
  void aUserWithoutAPasswdEntryGetsNoFolderOfThatName() {
    String[] nobody = {"unshare", "--map-user=54321", "--map-group=54321", "env", "-u", "HOME"};
    assumeThat(new Command(folder, (Object[]) nobody).run().status()).as("unshare").isZero();
    Launch launch = new Launch(folder, Awkward.class, "plain").through(nobody);

    Profiled.assertWhole(launch.agent(ClStack.SKIP).run(), folder);
    assertThat(
            new Launch(folder, NoGpu.class)
                .through(nobody)
                .agent("file=~/run.pftrace")
                .run()
                .messages())
        .singleElement()
        .asString()
        .contains("this user has no home folder");
    assertThat(folder.toFile().list()).containsExactly(Launch.TRACE);
  }

  @Test
  void anOpenClProgramRunsAndIsToldOfATmpdirThatWillNotDo() {
    Result run = withNoexecTmpdir(new Launch(folder, Awkward.class, "plain"));

    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages())
        .singleElement()
        .asString()
        .contains("own will not do, as it does not allow execution", "tmpdir=");
  }

  @Test
  void aCudaProgramRunsAndIsToldOfATmpdirThatWillNotDo() {
    Result run = withNoexecTmpdir(cuda());

    assertThat(run.out()).isEqualTo(cuda().run().out());
    assertThat(run.messages()).singleElement().asString().contains("tmpdir=");
    assertThat(run.err()).doesNotContain("no working CUDA driver");
  }

  @Test
  void tmpdirIsMadeAndLeftEmpty() {
    assertThat(cuda().agent("tmpdir=own/tmp").run().succeeded().messages()).isEmpty();

    assertTimedByCupti();
    assertThat(folder.resolve("own/tmp")).isEmptyDirectory();
  }

  @Test
  void aLibcuptiInTheWorkingFolderIsNotRun() {
    String plant =
        "mkdir lib; echo '#include <stdio.h>\n__attribute__((constructor)) void run(void)"
            + " { fopen(\"planted\", \"w\"); }' | gcc -shared -fPIC -xc - -o lib/libcupti.so.12";
    new Command(folder, "bash", "-ec", plant).run().succeeded();
    Launch launch = Launch.example(folder, "CudaNBody", 10).onStandIn("cupti absent");

    assertThat(launch.on(Jdk.V25).agent().run().succeeded().err()).contains("accelerate [events]");
    assertThat(folder.resolve("planted")).doesNotExist();
  }

  private void assertTimedByCupti() {
    assertThat(Report.in(folder).whole().named("accelerate"))
        .extracting(Report.Site::timing)
        .containsExactly("device");
  }

  private Launch cuda() {
    return Launch.example(folder, "CudaNBody", 10).onStandIn();
  }

  private Result withNoexecTmpdir(Launch launch) {
    return Mounts.tmpfs(launch, folder.resolve("own"), "noexec")
        .agent("tmpdir=own")
        .run()
        .succeeded();
  }
}
