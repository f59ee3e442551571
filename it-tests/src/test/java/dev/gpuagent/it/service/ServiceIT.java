package dev.gpuagent.it.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run of the example service, watched in every way at once, and then stopped. */
class ServiceIT {
  private static final String SITE = "CudaService.simulate(CudaService.java:";

  @TempDir static Path folder;
  private static Prometheus prometheus;
  private static Collector collector;
  private static Report report;
  private static String page;
  private static String top;
  private static int requests;
  private static JsonArray flightEvents;

  @BeforeAll
  static void serve() throws IOException {
    int port = Http.freePort();
    int metrics = Http.freePort();
    prometheus = new Prometheus(folder, metrics);
    collector = new Collector(200);
    Launch launch =
        Launch.example(folder, "CudaService", port)
            .onStandIn("idle 60", "kernel accelerate 2000 400", "kernel move 500 150")
            .agent("timeline=off", "prometheus=" + metrics, "otlp")
            .environment("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url())
            .environment("OTEL_EXPORTER_OTLP_HEADERS", "tenant=blue")
            .environment("OTEL_SERVICE_NAME", "stars")
            .environment("OTEL_METRIC_EXPORT_INTERVAL", 2000)
            .flags("-XX:StartFlightRecording=filename=run.jfr");
    try (Running service = launch.start().awaitOutput("Try ")) {
      service.await("joules over several scrapes", () -> request(port) && hasJoulesThrice());
      page = Http.get(metrics, "/metrics");
      for (top = ""; !top.matches("(?s).*~\\d+ W +accelerate.*"); ) {
        try (Running once = Command.gpuagent(folder, "top", service.pid(), "--once").start()) {
          service.await("top", () -> request(port) && !(once.out() + once.err()).isEmpty());
          top = once.finish().succeeded().out();
        }
        assertThat(requests).as(top).isLessThan(1000);
      }
      assertThat(Command.gpuagent(folder, "stop", service.pid()).run().succeeded().out())
          .contains("The slowest instances");
      service.await(
          "the last scrape",
          () -> Sample.sum(prometheus.query("up == bool 0")) == 1 && !isListening(metrics));
      assertThat(service.signal("TERM").awaitEnd().messages()).isEmpty();
    }
    report = Report.in(folder).exact();
  }

  @AfterAll
  static void close() {
    prometheus.close();
    collector.close();
  }

  @Test
  void promtoolAcceptsThePage() {
    Prometheus.check(folder, page);
    assertThat(page)
        .contains(
            "hw_energy_joules_total{",
            "hw_power_watts{",
            "hw_gpu_memory_usage_bytes{",
            "hw_gpu_utilization{")
        .containsPattern("gpuagent_device_allocated_bytes\\{.*} 1048576.0\n");
  }

  @Test
  void prometheusEndsAtTheTracesTotals() {
    assertTotals(
        prometheus.last("gpuagent_operations_total"),
        prometheus.last("gpuagent_gpu_time_seconds_total"),
        prometheus.last("gpuagent_transfer_bytes_total"),
        prometheus.last("gpuagent_energy_joules_total"));
    assertDevice(
        prometheus.last("gpuagent_device_busy_seconds_total"),
        prometheus.last("hw_energy_joules_total"));
    assertThat(Sample.sum(prometheus.last("gpuagent_instances_total{range='request'}")))
        .isEqualTo(requests);
    assertThat(Sample.sum(prometheus.last("gpuagent_request_wait_seconds_sum")))
        .isCloseTo(report.instances().get(0).waitNs() / 1e9, withinPercentage(1e-6));
    assertThat(Sample.sum(prometheus.last("gpuagent_request_energy_joules_count")))
        .isEqualTo(requests);
    assertThat(Sample.sum(prometheus.last("gpuagent_request_energy_joules_sum")))
        .isCloseTo(report.instances().get(0).energyJ(), withinPercentage(15));
    assertThat(prometheus.last("gpuagent_lost_total"))
        .hasSize(4)
        .allMatch(kind -> kind.value() == 0);
  }

  @Test
  void theCollectorEndsAtTheTracesTotals() {
    assertTotals(
        collector.last("gpuagent.operations"),
        collector.last("gpuagent.gpu.time"),
        collector.last("gpuagent.transfer"),
        collector.last("gpuagent.energy"));
    assertDevice(collector.last("gpuagent.device.busy"), collector.last("hw.energy"));
    assertThat(collector.tenant).isEqualTo("blue");
    assertThat(Collector.labels(collector.pushes.get(0).getResource().getAttributesList()))
        .containsEntry("service.name", "stars");
  }

  @Test
  void noCounterEverWentDown() {
    List<String> counters =
        page.lines()
            .filter(line -> line.matches("# TYPE .* counter"))
            .map(line -> line.split(" ")[2])
            .toList();
    assertThat(counters).hasSize(9);
    for (String counter : counters) {
      assertThat(prometheus.query("resets(" + counter + "[1h])"))
          .as(counter)
          .isNotEmpty()
          .allMatch(resets -> resets.value() == 0);
    }
  }

  @Test
  void theQueriesOfTheManualAndTheDashboardReturnData() {
    List<String> queries =
        Project.read(Project.ROOT.resolve("docs/service.md"))
            .split("```promql\n")[1]
            .split("```")[0]
            .lines()
            .toList();
    // The target has gone since, so gauges are asked for at a time when it was there.
    double scraped = Sample.sum(prometheus.query("max_over_time(timestamp(up == 1)[1h:200ms])"));
    assertThat(Sample.sum(prometheus.query(queries.get(0), scraped)))
        .isBetween(
            report.instances().get(0).medianNs() / 1e9,
            2.5 * report.instances().get(0).maxNs() / 1e9);
    assertThat(prometheus.query(queries.get(1), scraped))
        .extracting(sample -> sample.label("site") + " " + Math.round(sample.value()))
        .containsExactlyInAnyOrderElementsOf(
            report.memory().stream().map(row -> row.site() + " " + row.liveBytes()).toList());
    assertThat(prometheus.query(queries.get(2)))
        .first()
        .satisfies(
            first ->
                assertThat(first.label("site"))
                    .isEqualTo(report.named("accelerate").get(0).site()));

    JsonObject dashboard =
        JsonParser.parseString(
                Project.read(Project.ROOT.resolve("examples/grafana-dashboard.json")))
            .getAsJsonObject();
    List<String> expressions =
        dashboard.getAsJsonArray("panels").asList().stream()
            .flatMap(panel -> panel.getAsJsonObject().getAsJsonArray("targets").asList().stream())
            .map(target -> target.getAsJsonObject().get("expr").getAsString())
            .toList();
    assertThat(expressions).hasSizeGreaterThan(5);
    for (String expression : expressions) {
      String filled =
          expression.replaceAll("\\$__(rate_interval|range)", "1h").replace("$job", "gpu");
      assertThat(prometheus.query(filled, scraped))
          .as(filled)
          .isNotEmpty()
          .allMatch(sample -> Double.isFinite(sample.value()));
    }
  }

  @Test
  void jfrPrintReadsTheSameTotals() {
    List<Sample> operations = flight("Site", "operations", JsonElement::getAsDouble);
    assertTotals(
        operations,
        flight("Site", "gpuTime", time -> Duration.parse(time.getAsString()).toNanos() / 1e9),
        flight("Site", "bytes", JsonElement::getAsDouble),
        flight("Site", "joules", joules -> joules.isJsonNull() ? 0 : joules.getAsDouble()));
    assertDevice(
        flight("Device", "busyTime", time -> Duration.parse(time.getAsString()).toNanos() / 1e9),
        flight("Device", "joules", JsonElement::getAsDouble));
    assertThat(flight("Loss", "count", JsonElement::getAsDouble))
        .hasSize(4)
        .allMatch(kind -> kind.value() == 0);
  }

  @Test
  void topShowsTheDeviceAndTheLinesAndLeavesTheRecordingRunning() {
    assertThat(top)
        .containsPattern("GPU 0 .*: busy [\\d.]+%, \\d+ W, 1.00 MiB allocated, .* in use")
        .containsSubsequence(
            "accelerate",
            SITE,
            "move",
            SITE,
            "Per request",
            "request",
            "energy",
            "memory",
            report.memory().get(0).site())
        .doesNotContain("\033");
  }

  private static boolean request(int port) {
    assertThat(Http.get(port, "/simulate?steps=" + (10 + 37 * requests % 90)))
        .startsWith("request " + ++requests);
    return true;
  }

  private static boolean hasJoulesThrice() {
    return !prometheus
        .query("changes(gpuagent_energy_joules_total{kernel='accelerate'}[1h]) > 1")
        .isEmpty();
  }

  /** Asks for no page, which would be the last. */
  private static boolean isListening(int port) {
    try {
      new Socket(Http.HOST, port).close();
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private static void assertTotals(
      List<Sample> operations, List<Sample> seconds, List<Sample> bytes, List<Sample> joules) {
    assertThat(report.sites()).hasSize(5);
    assertThat(operations).hasSize(5).allMatch(series -> series.label("range").equals("request"));
    for (Report.Site site : report.sites()) {
      assertThat(at(site, operations)).isEqualTo(site.count());
      assertThat(at(site, seconds)).isEqualTo(site.gpuNs() / 1e9);
      assertThat(at(site, bytes)).isEqualTo(site.bytes());
      assertJoules(at(site, joules), site.energyJ() == null ? 0 : site.energyJ());
    }
  }

  private static void assertDevice(List<Sample> busy, List<Sample> joules) {
    assertThat(Sample.sum(busy)).isEqualTo(report.devices().get(0).busyNs() / 1e9);
    assertJoules(Sample.sum(joules), report.devices().get(0).energyJ());
  }

  /** A counter keeps a guess that was too high, as that at a copy of microseconds may be. */
  private static void assertJoules(double counted, double traced) {
    assertThat(counted)
        .isBetween(traced * (1 - 1e-6), traced + 0.005 * report.devices().get(0).energyJ());
  }

  private static double at(Report.Site site, List<Sample> samples) {
    return Sample.sum(
        samples.stream()
            .filter(
                series ->
                    series.label("site").equals(site.site())
                        && series.label("kernel").equals(site.name()))
            .toList());
  }

  /** The last value of a field in each series of events. */
  private static List<Sample> flight(
      String event, String field, ToDoubleFunction<JsonElement> number) {
    Map<Map<String, String>, JsonElement> last = new HashMap<>();
    for (JsonObject values : printed(event)) {
      Map<String, String> labels = new HashMap<>();
      Stream.of("site", "kernel", "kind", "range")
          .filter(values::has)
          .forEach(name -> labels.put(name, values.get(name).getAsString()));
      last.put(labels, values.get(field));
    }
    return last.entrySet().stream()
        .map(entry -> new Sample(entry.getKey(), number.applyAsDouble(entry.getValue())))
        .toList();
  }

  private static synchronized List<JsonObject> printed(String event) {
    if (flightEvents == null) {
      String json =
          new Command(
                  folder, Jdk.V17.tool("jfr"), "print", "--json", "--categories", "GPU", "run.jfr")
              .run()
              .succeeded()
              .out();
      flightEvents =
          JsonParser.parseString(json)
              .getAsJsonObject()
              .getAsJsonObject("recording")
              .getAsJsonArray("events");
    }
    return flightEvents.asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(one -> one.get("type").getAsString().equals("gpuagent." + event))
        .map(one -> one.getAsJsonObject("values"))
        .sorted(
            Comparator.comparing(
                values -> OffsetDateTime.parse(values.get("startTime").getAsString())))
        .toList();
  }
}
