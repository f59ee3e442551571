package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.regressions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Distribution;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A benchmark is judged by the work of one operation, however many it made. */
class BenchmarksTest {
  @ParameterizedTest
  @CsvSource({
    // Operations and the launches of each, in both runs.
    "40, 4, 20, 8, true",
    "4, 4, 2, 8, true",
    "2, 4, 1, 8, true",
    "200, 4, 50, 5, true",
    "200, 4, 200, 5, true",
    "100, 4, 400, 4, false",
    "2, 4, 3, 4, false",
    "40, 4, 3, 4, false"
  })
  void onlyTheLaunchesOfOneOperationCount(
      int earlier, int earlierEach, int later, int laterEach, boolean fails) {
    for (String range : List.of("b", "b/inner")) {
      assertThat(regressions(run(range, earlier, earlierEach), run(range, later, laterEach)))
          .isEqualTo(fails ? List.of(range + " gpu more-operations") : List.of());
    }
  }

  @Test
  void whatTheFirstOperationSetsUpIsNotScaled() {
    assertThat(regressions(run(setUp(), "b", 100, 4), run(setUp(), "b", 50, 4))).isEmpty();
  }

  private static Script setUp() {
    return new Script().inRange("b").repeat(20, (s, i) -> s.copy(3, 1 << 20, MS, "pinned", true));
  }

  private static Script run(String range, int operations, int launches) {
    return run(new Script(), range, operations, launches);
  }

  private static Script run(Script script, String range, int operations, int launches) {
    script.inRange(range).repeat(operations * launches, (s, i) -> s.launch(1, "k", MS).sync(2));
    long gpuNs = script.profile().gpuNs();
    long eachNs = gpuNs / operations;
    Distribution times =
        new Distribution(eachNs, eachNs, List.of(new Distribution.Bucket(eachNs, operations)));
    return script.instances("b", gpuNs, times);
  }
}
