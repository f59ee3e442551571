package dev.gpuagent.it.service;

import static dev.gpuagent.it.service.Kernels.EMBED_NS;
import static dev.gpuagent.it.service.Kernels.SCORE_NS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An unchanged Spring Boot service under OpenTelemetry's own agent. */
class SpringIT {
  private static final String ORDERS = "GET /orders/{id}";
  private static final String SEARCH = "GET /search";
  private static final String SKIP = "skip=" + Kernels.class.getName();
  private static final int CLIENTS = 200;

  /** Each client asks for three orders, of one, two and three kernels, and searches once. */
  private static final long ORDERED = 3 * CLIENTS;

  @TempDir Path folder;

  private final int port = Http.freePort();

  @Test
  void itsWorkIsExactByRouteAndJoinsItsTraces() throws IOException {
    int metrics = Http.freePort();
    try (Collector collector = new Collector(200)) {
      Launch launch =
          shop("jcuda")
              .flags(openTelemetry())
              .agent(SKIP, "otlp", "prometheus=" + metrics)
              .environment("OTEL_TRACES_EXPORTER", "otlp")
              .environment("OTEL_BSP_MAX_QUEUE_SIZE", 10_000)
              .environment("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url());
      String page;
      Result run;
      try (Running shop = launch.start().awaitOutput("ready")) {
        visit();
        shop.await(
            "the last span",
            () ->
                collector.spans.stream().filter(span -> span.name().startsWith("GET /")).count()
                    == 5 * CLIENTS);
        shop.await(
            "the last request",
            () ->
                Http.get(metrics, "/metrics")
                    .contains("gpu_time_seconds_count{range=\"" + ORDERS + "\"} " + ORDERED));
        page = Http.get(metrics, "/metrics", "application/openmetrics-text; version=1.0.0");
        Prometheus.check(folder, Http.get(metrics, "/metrics"));
        run = shop.finish().succeeded();
      }

      assertThat(run.messages()).isEmpty();
      assertThat(run.err())
          .containsSubsequence("Per request", "600", "GPU time", ORDERS, "wait", "queued");
      assertExact();
      assertSpans(collector);
      String exemplar =
          page.lines()
              .filter(
                  line ->
                      line.startsWith("gpuagent_request_gpu_time_seconds_bucket{range=\"" + SEARCH)
                          && line.contains("trace_id"))
              .findFirst()
              .orElseThrow();
      assertThat(exemplar).contains("le=\"0.0025\"", "} 0.0012");
      String trace = exemplar.replaceAll(".*trace_id=\"(\\w+)\".*", "$1");
      assertThat(collector.spansOf(trace))
          .extracting(Collector.Span::name)
          .contains(SEARCH, "embed");
      assertThat(
              Command.gpuagent(folder, "report", Launch.TRACE, "--id", trace)
                  .run()
                  .succeeded()
                  .out())
          .containsSubsequence(SEARCH, "1.20 ms      4", "embed", Framework.SHOP.line("embed"));
    }
  }

  @Test
  void aRealViewerShowsTheKernelUnderItsRequest() {
    try (TraceViewer viewer = new TraceViewer(folder)) {
      Launch launch =
          shop("jcuda")
              .flags(openTelemetry())
              .agent("otlp=" + viewer.url())
              .environment("OTEL_TRACES_EXPORTER", "otlp")
              .environment("OTEL_BSP_SCHEDULE_DELAY", 100)
              .environment("OTEL_EXPORTER_OTLP_ENDPOINT", viewer.url());
      try (Running shop = launch.start().awaitOutput("ready")) {
        assertThat(Http.get(port, "/search")).isEqualTo("found");
        viewer.await(SEARCH);
        assertThat(shop.finish().succeeded().messages()).isEmpty();
      }

      assertThat(viewer.treeOf(SEARCH)).containsSubsequence("\u25bc" + SEARCH, "\u2514 embed");
    }
  }

  @Test
  void theOtherOrderWorksWithVirtualThreadsNativeCodeAndFewSamples() {
    Launch launch =
        shop("lwjgl", "--spring.threads.virtual.enabled=true")
            .on(Jdk.V25)
            .agent(SKIP, "timeline=off")
            .flags(openTelemetry())
            .environment("OTEL_TRACES_SAMPLER", "traceidratio")
            .environment("OTEL_TRACES_SAMPLER_ARG", 0.1);
    try (Running shop = launch.start().awaitOutput("ready")) {
      visit();
      assertThat(shop.finish().succeeded().messages()).isEmpty();
    }

    assertExact();
  }

  @Test
  void soDoAnAttachAndTop() {
    Launch launch = shop("jcuda").flags(openTelemetry(), "-XX:+StartAttachListener");
    try (Running shop = launch.start().awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", shop.pid(), "-f", Launch.TRACE, "-o", SKIP)
          .run()
          .succeeded();
      visit();
      Command.gpuagent(folder, "stop", shop.pid()).run().succeeded();
      assertThat(shop.finish().succeeded().messages()).isEmpty();
    }
    assertExact();

    try (Running shop = launch.agent().start().awaitOutput("ready")) {
      assertThat(top(shop, "--by", "Range"))
          .containsPattern("\\d+ +- +\\S+( m?J)? +\\S+( W)? +GET /orders/\\{id}\n")
          .containsPattern("\\d+ +GPU time +200 us +200 us +200 us +GET /orders/\\{id}\n")
          .doesNotContain("score");
      assertThat(top(shop, "--skip", Kernels.class.getName()))
          .containsSubsequence("score", Framework.SHOP.line("order"), "1.00 MiB", "Shop.kernels(");
      assertThat(top(shop, "--app", "org.springframework.web"))
          .contains("score", "InvocableHandlerMethod.doInvoke(");
    }
  }

  private String top(Running shop, String option, String value) {
    String table = "";
    for (int tries = 0; tries < 10 && !table.contains("Per request"); tries++) {
      try (Running top =
          Command.gpuagent(folder, "top", shop.pid(), "--once", option, value).start()) {
        shop.await(
            "top",
            () -> !Http.get(port, "/orders/0").isEmpty() && !(top.out() + top.err()).isEmpty());
        table = top.finish().succeeded().out();
      }
    }
    return table;
  }

  private void assertExact() {
    Report report = Report.in(folder).exact();
    Truth truth = new Truth(folder);
    truth.assertEquals(report);
    Map<String, Long> ledger =
        Map.of(ORDERS, truth.nanoseconds("score"), SEARCH, truth.nanoseconds("embed"));
    assertThat(
            report.groups().get("range").stream()
                .collect(toMap(Report.Group::name, Report.Group::gpuNs)))
        .isEqualTo(ledger);
    assertThat(report.instances())
        .extracting(Report.Instances::range)
        .containsExactlyInAnyOrder(ORDERS, SEARCH);
    for (Report.Instances row : report.instances()) {
      boolean isOrder = row.range().equals(ORDERS);
      assertThat(row.gpuNs()).isEqualTo(ledger.get(row.range()));
      assertThat(row.count()).isEqualTo(isOrder ? ORDERED : CLIENTS);
      assertThat(row.maxNs()).isEqualTo(isOrder ? 3 * SCORE_NS : 4 * EMBED_NS);
      assertThat(row.medianNs())
          .isCloseTo(isOrder ? 2 * SCORE_NS : 4 * EMBED_NS, withinPercentage(1));
    }
    assertThat(report.instances().stream().mapToLong(Report.Instances::waitNs).sum())
        .isEqualTo(report.hostNs("cuCtxSynchronize"));
  }

  private static void assertSpans(Collector collector) {
    Map<String, Collector.Span> byId =
        collector.spans.stream().collect(toMap(Collector.Span::id, span -> span));
    List<Collector.Span> ours =
        collector.spans.stream().filter(span -> span.scope().equals("gpuagent")).toList();
    assertThat(ours).hasSize((int) ORDERED + CLIENTS);
    for (Collector.Span span : ours) {
      Collector.Span parent = byId.get(span.parent());
      assertThat(parent.trace()).isEqualTo(span.trace());
      assertThat(parent.service()).isEqualTo(span.service()).isEqualTo("shop");
      assertThat(span.text("gpuagent.site"))
          .endsWith(Framework.SHOP.line(span.name().equals("score") ? "order" : "embed"));
      assertThat(span.startNs())
          .isBetween(parent.startNs() - 50_000_000, parent.endNs() + 50_000_000);
    }
    assertThat(
            ours.stream()
                .collect(
                    groupingBy(
                        span -> byId.get(span.parent()).name() + " " + span.name(),
                        summingLong(span -> span.number("gpuagent.operations")))))
        .isEqualTo(Map.of(ORDERS + " score", 2 * ORDERED, SEARCH + " embed", 4L * CLIENTS));
  }

  private void visit() {
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    try {
      IntStream.range(0, CLIENTS)
          .mapToObj(client -> CompletableFuture.runAsync(() -> visit(client), clients))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      clients.shutdown();
    }
  }

  private void visit(int client) {
    for (int id = 3 * client; id < 3 * client + 3; id++) {
      assertThat(Http.get(port, "/orders/" + id)).isEqualTo("order " + id);
    }
    assertThat(Http.get(port, "/search")).isEqualTo("found");
    assertThat(Http.get(port, "/health")).isEqualTo("up");
  }

  private Launch shop(String... arguments) {
    return Framework.SHOP
        .launch(folder, (Object[]) arguments)
        .onStandIn(Kernels.SCENARIO)
        .flags("-Dspring.application.name=shop")
        .environment("SERVER_ADDRESS", Http.HOST)
        .environment("SERVER_PORT", port)
        .environment("SERVER_TOMCAT_ACCEPTCOUNT", CLIENTS)
        .environment("OTEL_TRACES_EXPORTER", "none")
        .environment("OTEL_METRICS_EXPORTER", "none")
        .environment("OTEL_LOGS_EXPORTER", "none");
  }

  private static String openTelemetry() {
    return "-javaagent:"
        + Project.artifact("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0");
  }
}
