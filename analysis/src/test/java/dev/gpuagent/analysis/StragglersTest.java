package dev.gpuagent.analysis;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StragglersTest {
  @ParameterizedTest
  @EnumSource(names = {"HOST", "PROCESS", "DEVICE"})
  void onlyThoseThatRunTheSameProgramAreCompared(Grouping grouping) {
    Profile profile =
        Script.profileOf(
            run("a", 1, "Train").launch(1, "k", MS),
            run("b", 2, "Train").launch(1, "k", 2 * MS),
            run("c", 3, "Render").launch(1, "k", 50 * MS),
            run("d", 4, "Render").launch(1, "k", 60 * MS),
            run("e", 5, "Alone").launch(1, "k", 900 * MS));

    assertThat(stragglers(profile, grouping)).singleElement().asString().startsWith("b");
  }

  @Test
  void oneLauncherMayStartDifferentPrograms() {
    Profile profile =
        Script.profileOf(
            run("a", 1, "Launcher").launch(1, "blur", MS),
            run("a", 2, "Launcher").launch(2, "sort", 9 * MS));

    assertThat(stragglers(profile, Grouping.PROCESS)).isEmpty();
  }

  @Test
  void peersNeedNotHaveAllTheirWorkInCommon() {
    Profile profile =
        Script.profileOf(
            run("a", 1, "Worker").launch(1, "map", MS),
            run("a", 2, "Worker").launch(1, "map", MS / 2).launch(2, "reduce", MS / 2),
            run("a", 3, "Worker").launch(2, "reduce", 9 * MS));

    assertThat(stragglers(profile, Grouping.PROCESS)).containsExactly("a pid 3");
  }

  @ParameterizedTest
  @EnumSource(names = {"HOST", "DEVICE"})
  void neitherAnotherProgramNorASlightOneMakesAStraggler(Grouping grouping) {
    Profile profile =
        Script.profileOf(
            run("a", 1, "Train").launch(1, "k", 100 * MS),
            run("a", 2, "Probe").launch(1, "k", 3 * MS),
            run("a", 3, "Render").launch(1, "k", 500 * MS),
            run("b", 4, "Train").launch(1, "k", 100 * MS),
            run("b", 5, "Probe").launch(1, "k", MS));

    assertThat(stragglers(profile, grouping)).isEmpty();
  }

  @Test
  void aStageComparesOnlyPeersToo() {
    Profile profile =
        Script.profileOf(
            run("a", 1, "Executor").inStage("app", 0).launch(1, "k", MS),
            run("a", 2, "Driver").inStage("app", 0).launch(1, "k", 9 * MS));

    assertThat(profile.groups(Grouping.STAGE))
        .extracting(Group::slowestProcess)
        .containsOnlyNulls();
  }

  private static List<String> stragglers(Profile profile, Grouping grouping) {
    return profile.groups(grouping).stream().filter(Group::straggler).map(Group::name).toList();
  }

  private static Script run(String host, int pid, String mainClass) {
    return new Script(
        new ProcessInfo(
            pid,
            0,
            pid,
            host,
            mainClass,
            "1.0",
            Script.START_NS,
            Script.WALL_CLOCK_OFFSET_NS,
            SiteRules.DEFAULT),
        new Device(0, "GPU", "Acme", "sm_90", new UUID(1, host.hashCode()), null, Map.of()));
  }
}
