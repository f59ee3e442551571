package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How the formats show operations that were not measured. */
class NotCompleteTest {
  private static final String WHY =
      "figures are not complete: 7 operations were not measured (no times)";

  private final Profile whole = timed().launch(2, "lost", MS).profile();
  private final Profile lacking =
      timed().add(untimed(1, "k", 2)).add(untimed(2, "lost", 5)).profile();

  @Test
  void theReportAndTheSummarySayItFirstAndCountTheLine() throws IOException {
    for (String text :
        List.of(
            Printed.by(out -> TextReport.full(lacking, null, out)),
            Printed.by(out -> TextReport.brief(lacking, null, out)),
            Printed.by(out -> TextReport.summary(lacking, out)))) {
      assertThat(text)
          .startsWith("The " + WHY)
          .contains("7 not measured: no times")
          .containsPattern("3.00 ms +100.0% +3 \\(\\+2\\) +1.00 ms +- +k \\[partial]")
          .containsPattern("\n +- +- +0 \\(\\+5\\) +- +- +lost \\[partial] +\\S+App.java:2")
          .doesNotContain("untimed", "NaN");
    }
    assertThat(Printed.by(out -> TextReport.full(whole, null, out))).doesNotContain("not complete");
  }

  @Test
  void programsGetNoTimeInPlaceOfZero() throws IOException {
    JsonObject json =
        JsonParser.parseString(Printed.by(out -> JsonReport.write(lacking, out))).getAsJsonObject();
    JsonObject row = json.getAsJsonArray("sites").get(1).getAsJsonObject();

    assertThat(row.get("missing").getAsLong()).isEqualTo(5);
    assertThat(Stream.of("gpu_ns", "bytes", "median_ns", "timing").map(row::get))
        .allMatch(JsonElement::isJsonNull);
    assertThat(Printed.by(out -> CsvReport.write(lacking, null, out))).contains("kernel,lost,0,,,");
    assertThat(Printed.by(out -> CollapsedReport.write(lacking, Weight.TIME, out))).hasLineCount(1);
    assertThat(HtmlData.of(lacking).get("incomplete").getAsString()).isEqualTo("The " + WHY);
  }

  @Test
  void aLineThatWasNotMeasuredHasNeitherGoneNorCome() throws IOException {
    Diff later = Diff.of(whole, lacking, null, null);
    Diff earlier = Diff.of(lacking, whole, null, null);

    assertThat(Printed.by(out -> DiffText.write(later, out)))
        .startsWith("The later run's " + WHY)
        .containsPattern("1.00 ms +- +- +1 -> 0 \\(\\+5\\) +lost");
    assertThat(Printed.by(out -> DiffText.write(earlier, out)))
        .startsWith("The earlier run's " + WHY)
        .containsPattern("- +1.00 ms +- +0 \\(\\+5\\) -> 1 +lost");
    assertThat(Printed.by(out -> DiffData.csv(later, out))).contains(",1,0,1000000,,,,,false");
  }

  @Test
  void topSaysItOfItsOwnTimeOnly() throws IOException {
    assertThat(Printed.by(out -> TopReport.print(dropped(0, 3), dropped(5000, 10), false, out)))
        .startsWith("The last 5.00 s are not complete: 7 operations were not measured");
    assertThat(Printed.by(out -> TopReport.print(dropped(0, 3), dropped(5000, 3), false, out)))
        .startsWith("The last 5.00 s:");
  }

  private static Snapshot dropped(long timeMs, long count) {
    return new Snapshot(
        timeMs * MS,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        Map.of(Loss.Kind.DROPPED, count),
        Map.of());
  }

  private static Script timed() {
    return new Script().repeat(3, (script, i) -> script.launch(1, "k", MS));
  }

  private static Loss untimed(int line, String kernel, long count) {
    Loss.Place place = new Loss.Place(Script.path(line), OperationKind.KERNEL, kernel);
    return new Loss(Script.START_NS, Loss.Kind.UNTIMED, "no times", count, place);
  }
}
