package dev.gpuagent.reports;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of call sites for spreadsheets, with the JSON report's keys as its columns. */
public final class CsvReport {
  private static final String TOTALS =
      "site,kind,name,count,gpu_ns,bytes,energy_j,energy_error_j,mean_w";
  private static final String SPREAD =
      "median_ns,p99_ns,delay_median_ns,delay_p99_ns,timing,missing,inferred,short_name,bytes_per_s";
  private static final String LAUNCH =
      "grid,block,share,registers,shared_bytes,local_bytes,occupancy,limiter,waves,"
          + Geometry.MAX_GROUP
          + ","
          + Geometry.GROUP_MULTIPLE;

  /** A spreadsheet runs a cell that starts like this as a formula. */
  private static final Pattern FORMULA = Pattern.compile("^\\s*[=+\\-@]");

  private CsvReport() {}

  /** With a grouping, there is a row for each group and call site. */
  public static void write(Profile profile, @Nullable Grouping by, PrintWriter out)
      throws IOException {
    if (by == null) {
      ShortNames kernels = profile.shortNames();
      Stream<Json> rows = profile.sites().stream().map(row -> flat(JsonReport.site(row, kernels)));
      print(String.join(",", TOTALS, SPREAD, LAUNCH), rows, out);
    } else if (by == Grouping.CALL) {
      print("site,call,count,host_ns,failed", profile.calls().stream().map(JsonReport::call), out);
    } else if (by == Grouping.INSTANCE) {
      String heading =
          String.join(",", InstanceReport.figures(new InstanceRow("", null)).object.keySet());
      print(heading, profile.instances().stream().map(InstanceReport::figures), out);
    } else {
      Stream<Json> rows = profile.groups(by).stream().flatMap(group -> shares(by, group));
      print(by.label() + "," + TOTALS, rows, out);
    }
  }

  /** A row for each line's memory, or by range for each range's. */
  public static void writeMemory(Profile profile, @Nullable Grouping by, PrintWriter out)
      throws IOException {
    String figures = ",device,kind,live_bytes,live_count,peak_bytes,lower_bound";
    if (by == Grouping.RANGE) {
      print("range" + figures, profile.memory().ranges().stream().map(MemoryJson::range), out);
    } else {
      print(
          "site" + figures + ",pool", profile.memory().lines().stream().map(MemoryJson::line), out);
    }
  }

  /** With the keys of its launch and of that one's attributes as its own. */
  private static Json flat(Json site) {
    if (site.object.get("launch") instanceof JsonObject launch) {
      Stream.of(launch, launch.getAsJsonObject("attributes"))
          .forEach(part -> part.asMap().forEach(site.object.asMap()::putIfAbsent));
    }
    return site;
  }

  private static Stream<Json> shares(Grouping by, Group group) {
    return group.sites().stream().map(row -> JsonReport.share(row).with(by.label(), group.name()));
  }

  static void print(String heading, Stream<Json> rows, PrintWriter out) throws IOException {
    List<String> columns = List.of(heading.split(",", -1));
    CsvWriter csv = CsvWriter.builder().build(out).writeRecord(columns);
    rows.forEach(
        row -> csv.writeRecord(columns.stream().map(key -> cell(row.object.get(key))).toList()));
    csv.flush();
  }

  private static String cell(@Nullable JsonElement value) {
    if (value == null || value.isJsonNull()) {
      return "";
    } else if (value instanceof JsonArray size) {
      return size.asList().stream().map(JsonElement::getAsString).collect(joining("x"));
    }
    String text = Text.printable(value.getAsString());
    return value.getAsJsonPrimitive().isString() && FORMULA.matcher(text).find()
        ? "'" + text
        : text;
  }
}
