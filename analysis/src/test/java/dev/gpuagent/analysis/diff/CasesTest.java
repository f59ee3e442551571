package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.gated;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.names;
import static dev.gpuagent.analysis.diff.LikeWithLikeTest.regressions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CasesTest {
  /** A case is its number of launches, and after an x the milliseconds of each. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9 90 40    | 7 9 90 40       | added p[1]",
        "9 90 40    | 90 40           | missing p[1] (removed)",
        "9 90 40    | 9 90            | missing p[3]",
        "9 90 40    | 40 9 90         | ",
        "9 9x3 9    | 9 0 9x3         | missing p[2], p[3] gpu slower",
        "9x1 9x5    | 9x20 9x1 9x5    | added p[1]",
        "9x1 9x5 9x20 | 9x1 9x20      | missing p[2] (removed)",
        "9 90 40    | 7 9 90x3 40     | added p[1], p[3] gpu slower",
        "9 90 40    | 40 9x3 90       | p[2] gpu slower",
        "10 20 40   | 20 40 40        | p[1] gpu more-operations, p[2] gpu more-operations",
        "9 9x4      | 9x4 9           | ",
        "9 9x4 9x20 | 9x4 9 9x30      | p[3] gpu slower",
        "9 18 36    | 36 9            | missing p[2] (removed)",
        "9 90 40    | 40 7 9 90       | added p[2]",
        "9x20 9x22 9x24 9x26 | 9x28 9x22 9x24 9x26 | p[1] gpu slower",
        "9x20 9x22 9x24 9x26 | 9 9x28 9x22 9x24 9x26 | added p[1], p[2] gpu slower",
        "5 6 7 8 9 10 11 12 13 14 | 90 5 6 7 8 9 10 11 12 13 14 | added p[1]",
      })
  void aParameterizedTestsCasesMatchByTheirWork(String earlier, String later, String expected) {
    Script before = cases(earlier);
    Script after = cases(later);

    List<String> found = new ArrayList<>();
    for (Status status : List.of(Status.ADDED, Status.MISSING)) {
      names(gated(before, after), status).forEach(name -> found.add(status.label() + " " + name));
    }
    found.addAll(regressions(before, after));

    assertThat(found)
        .containsExactlyInAnyOrder(expected == null ? new String[0] : expected.split(", "));
  }

  private static Script cases(String cases) {
    Script script = new Script();
    int number = 0;
    for (String each : cases.split(" ")) {
      String[] parts = (each + "x1").split("x");
      script
          .inRange("p[" + ++number + "]")
          .repeat(
              Integer.parseInt(parts[0]),
              (s, i) -> s.launch(1, "k", Long.parseLong(parts[1]) * MS).sync(2));
    }
    return script;
  }
}
