package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KernelNamesTest {
  private static final String NAME =
      "void lib::elementwise_in_a_long_name<" + "float, ".repeat(60) + "lib::%s>(int)";
  private static final String TANH = NAME.formatted("Tanh");
  private static final String SIGMOID = NAME.formatted("Sigmoid");

  @Test
  void everyTextShowsTheSameShortNamesWithinThePage() throws IOException {
    Profile slow = run(300);
    Diff diff = Diff.of(run(100), slow, Grouping.KERNEL, new Gate(10));
    String summary = Printed.by(out -> TextReport.summary(slow, out));

    assertThat(summary).contains("fixed ratio", "together");
    for (String text :
        List.of(
            summary,
            Printed.by(out -> TextReport.full(slow, Grouping.KERNEL, out)),
            Printed.by(out -> DiffText.write(diff, out)),
            Printed.by(out -> TopReport.print(Snapshot.EMPTY, withCutLabels(), false, out)))) {
      assertThat(text)
          .contains("elementwise_in_a_long_name<Tanh>", "elementwise_in_a_long_name<Sigmoid>")
          .doesNotContain("lib::", "...");
      assertThat(text.lines())
          .allMatch(line -> line.length() <= Page.WIDTH || line.startsWith("Regression:"));
    }
  }

  private static Snapshot withCutLabels() {
    List<Snapshot.Row> rows =
        Stream.of("one", "two")
            .map(label -> new Snapshot.Series(Script.GPU, "", OperationKind.KERNEL, label, ""))
            .map(series -> new Snapshot.Row(series, 1, MS, 0, null, null))
            .toList();
    return new Snapshot(
        10 * MS,
        rows,
        List.of(),
        List.of(),
        List.of(),
        Map.of(),
        Map.of("one", TANH, "two", SIGMOID));
  }

  private static Profile run(int rounds) {
    return new Script()
        .add(new SensorInfo(Script.GPU, Script.START_NS, 0, 0, null))
        .repeat(
            rounds,
            (script, i) ->
                script
                    .sample(Quantity.ENERGY, i * 25.0)
                    .launch(11, TANH, 40 * MS)
                    .launch(12, SIGMOID, 60 * MS)
                    .sync(13))
        .profile();
  }
}
