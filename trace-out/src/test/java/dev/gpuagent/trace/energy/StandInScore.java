package dev.gpuagent.trace.energy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints how one run on the stand-in GPU compares with its ledger; see scripts/energy-accuracy. */
final class StandInScore implements PartSink {
  private final Recording recording = new Recording();

  /** Takes the run's folder, and the first cells of its row. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    StandInScore score = new StandInScore();
    new TraceSet(List.of(folder.resolve("run.pftrace"))).read(process -> score, progress -> {});
    Recording recording = score.recording;
    Files.readAllLines(folder.resolve("ledger.tsv")).stream()
        .map(line -> line.split("\t"))
        .filter(row -> row[0].equals("op"))
        .forEach(row -> recording.truth.put(row[3], Double.parseDouble(row[7])));
    Map<String, Double> joules = new HashMap<>();
    int covered = 0;
    JsonElement report = JsonParser.parseString(Files.readString(folder.resolve("report.json")));
    for (JsonElement element : report.getAsJsonObject().getAsJsonArray("sites")) {
      JsonObject site = element.getAsJsonObject();
      String name = site.get("name").getAsString();
      joules.put(name, site.get("energy_j").getAsDouble());
      double miss = Math.abs(joules.get(name) - recording.truth.get(name));
      covered += miss <= site.get("energy_error_j").getAsDouble() ? 1 : 0;
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %d | %.1f%% | %.0f%% | %d of %d |%n",
        args[1],
        recording.truth.size(),
        100 * recording.worstError(joules),
        100 * recording.worstError(recording.shareByTime()),
        covered,
        recording.truth.size());
  }

  @Override
  public void accept(Event event) {
    if (event instanceof SensorSample sample) {
      recording.samples.add(sample);
    } else if (event instanceof Call call) {
      for (Operation operation : call.operations()) {
        String name = operation.work().name();
        long startNs = operation.startNs();
        recording.ops.add(new Recording.Op(name, name, startNs, startNs + operation.durationNs()));
      }
    }
  }

  @Override
  public void end(boolean complete) {}
}
