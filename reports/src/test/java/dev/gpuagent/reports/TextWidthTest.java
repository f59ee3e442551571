package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import java.io.IOException;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextWidthTest {
  private static final String KERNEL = "void cutlass::Kernel<" + "float, ".repeat(60) + ">(int)";
  private static final String PLACE = "(App.java:";

  @ParameterizedTest
  @ValueSource(ints = {10, 40, 70, 83, 87, 150})
  void linesFitAndCallSitesStayWhole(int methodLength) throws IOException {
    String method = "m".repeat(methodLength);
    Profile slow = run(method, 300);
    Diff diff = Diff.of(run(method, 100), slow, Grouping.PROCESS, new Gate(10));

    // The verdict is one line, however long.
    String belowVerdict = Printed.by(out -> DiffText.write(diff, out)).split("\n", 2)[1];
    String text =
        Printed.by(out -> TextReport.full(slow, Grouping.PROCESS, out))
            + Printed.by(out -> TextReport.summary(slow, out))
            + belowVerdict;

    assertThat(text).contains("idle-gap", "- operations +200.0%");
    assertThat(StringUtils.countMatches(text, method + PLACE))
        .isGreaterThan(10)
        .isEqualTo(StringUtils.countMatches(text, PLACE));
    // Only a call site that is itself too long may stand out, alone on its line.
    assertThat(text.lines().filter(line -> line.length() > 100))
        .allMatch(line -> line.matches(method + "\\(App.java:\\d+\\)\\.?"));
  }

  private static Profile run(String method, int launches) {
    return new Script()
        .inMethod(method)
        .inRange("a range with a long name ".repeat(8))
        .add(new SensorInfo(Script.GPU, Script.START_NS, 0, 0, null))
        .repeat(
            launches,
            (script, i) ->
                script
                    .sample(Quantity.ENERGY, i * 12.5)
                    .copy(10, 999 << 20, 20 * MS, "pageable", true)
                    .launch(11, KERNEL, 50 * MS)
                    .sync(12)
                    .javaCode(130 * MS))
        .profile();
  }
}
