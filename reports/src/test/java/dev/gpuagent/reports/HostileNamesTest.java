package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.UnknownFieldSet;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Text;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(
    strings = {
      "</script><img src=x onerror=alert(1)>",
      "<!--<script>",
      "=cmd|' /C calc'!A0",
      " @SUM(1,2)",
      "a\"b,c\\d",
      "two\nlines\r\0",
      "\033[2J\u009b31m\u202e",
      "a;b 12",
      "{{page.css}} $1 %s",
      "ядро \uD83D\uDE00"
    })
class HostileNamesTest {
  private final String name;
  private final Profile profile;

  HostileNamesTest(String name) {
    this.name = name;
    profile =
        new Script(Script.process(name, 1), new Device(0, name, name, null, null, null, Map.of()))
            .inMethod(name)
            .inRange(name)
            .inStage(name, 1)
            .add(new Loss(0, Loss.Kind.UNTIMED, name, 1))
            .repeat(30, (script, i) -> script.launch(7, name, MS).sync(8).javaCode(5 * MS))
            .profile();
  }

  @Test
  void textHoldsNothingThatATerminalObeys() throws IOException {
    Diff diff = Diff.of(new Script().profile(), profile, Grouping.HOST, new Gate(1));

    for (String text :
        List.of(
            Printed.by(out -> TextReport.full(profile, Grouping.RANGE, out)),
            Printed.by(out -> TextReport.brief(profile, null, out)),
            Printed.by(out -> DiffText.write(diff, out)))) {
      assertThat(text).contains(Text.printable(name) + "(App.java:7)");
      assertThat(text.lines()).noneMatch(line -> line.matches(".*[\\p{Cc}\\u202e].*"));
    }
  }

  @Test
  void jsonKeepsTheNameExactly() throws IOException {
    String json = Printed.by(out -> JsonReport.write(profile, out));

    assertThat(firstSite(json).get("name").getAsString()).isEqualTo(name);
    assertThat(json.replace("\n", "")).doesNotContainPattern("[\\p{Cc}\\u202e]");
  }

  @Test
  void csvHasOneRowAndNoFormula() throws IOException {
    String csv = Printed.by(out -> CsvReport.write(profile, Grouping.HOST, out));

    List<CSVRecord> records = CSVParser.parse(csv, CSVFormat.RFC4180).getRecords();
    assertThat(records).hasSize(2);
    assertThat(records.get(1).toList())
        .hasSameSizeAs(records.get(0).toList())
        .noneMatch(cell -> cell.matches("\\s*[=+@-].*"));
    assertThat(records.get(1).get(3)).endsWith(Text.printable(name));
  }

  @Test
  void collapsedHasOneLineWithFourFramesAndOneNumber() throws IOException {
    String collapsed = Printed.by(out -> CollapsedReport.write(profile, Weight.TIME, out));

    assertThat(collapsed).hasLineCount(1).endsWith(" 30000000\n");
    assertThat(collapsed.split(";")).hasSize(4);
    assertThat(collapsed).doesNotContainPattern(" \\d+ \\d+\n");
  }

  @Test
  void pprofKeepsThePrintableName() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PprofReport.write(profile, Weight.TIME, bytes);

    UnknownFieldSet message =
        UnknownFieldSet.parseFrom(
            new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    assertThat(message.getField(6).getLengthDelimitedList())
        .anyMatch(text -> text.toStringUtf8().equals(Text.printable(name)));
  }

  @Test
  void htmlDataCannotLeaveItsElement() throws IOException {
    String html = Printed.by(out -> HtmlReport.write(profile, out));

    String data = StringUtils.substringBetween(html, "application/json\">", "<");
    assertThat(firstSite(data).get("name").getAsString()).isEqualTo(Text.printable(name));
    assertThat(html).isASCII();
  }

  private static JsonObject firstSite(String json) {
    JsonObject root = JsonParser.parseString(json).getAsJsonObject();
    return root.getAsJsonArray("sites").get(0).getAsJsonObject();
  }
}
