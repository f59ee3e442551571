package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.gated;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.regressions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Device;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExposureTest {
  @ParameterizedTest
  @CsvSource({
    // Launches, us for the fastest before and after, the slowest after in % of that.
    "100, 500, 1000, 100, false",
    "100, 500, 1500, 100, true",
    "2000, 500, 600, 100, false",
    "8000, 500, 600, 100, true",
    "400, 9000, 11000, 100, true",
    "400, 9000, 20000, 250, false"
  })
  void aCpuMayLoseCoresForAWhileAndTimeSlicesForGood(
      int count, long beforeUs, long afterUs, int slowest, boolean fails) {
    Script before = onCpu().repeat(count, (s, i) -> s.launch(1, "k", beforeUs * US));
    Script after =
        onCpu()
            .repeat(count, (s, i) -> s.launch(1, "k", afterUs * 10 * (i % 2 == 0 ? 100 : slowest)));

    assertThat(gated(before, after).failed()).isEqualTo(fails);
  }

  @ParameterizedTest
  @CsvSource({"1, 200, true", "8, 200, false", "8, 100, true"})
  void unsteadyLaunchesThatNeedAllCoresMayNeverHaveHadThem(int groups, int slowest, boolean fails) {
    Script before = onCpu().repeat(3000, (s, i) -> s.launchSized(1, "k", groups, 1, 500 * US));
    Script after =
        onCpu()
            .repeat(
                3000,
                (s, i) -> s.launchSized(1, "k", groups, 1, 10 * US * (i % 2 == 0 ? 100 : slowest)));

    assertThat(gated(before, after).failed()).isEqualTo(fails);
  }

  @Test
  void aCopyMustSlowDownMoreThanAKernelAndOnACpuOnlyItsBytesCount() {
    Function<Script, LongFunction<Script>> copies =
        script -> ns -> script.repeat(50, (s, i) -> s.copy(1, 1 << 20, ns, "pageable", true));
    Script before = copies.apply(new Script()).apply(MS);

    assertThat(regressions(before, copies.apply(new Script()).apply(1400 * US))).isEmpty();
    assertThat(regressions(before, copies.apply(new Script()).apply(2 * MS)))
        .containsExactly("null gpu slower");
    assertThat(regressions(copies.apply(onCpu()).apply(MS), copies.apply(onCpu()).apply(9 * MS)))
        .isEmpty();
  }

  private static Script onCpu() {
    Device cpu = new Device(0, "cpu", "Acme", null, null, null, Map.of(Device.TYPE, "CPU"));
    return new Script(Script.process("alpha", 1), cpu);
  }
}
