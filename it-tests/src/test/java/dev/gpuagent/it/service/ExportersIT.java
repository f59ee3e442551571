package dev.gpuagent.it.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever the exporters meet costs a line at most, and never touches the program or the trace. */
class ExportersIT {
  private static final String PUSH_FAILS = "gpuagent: metrics do not reach the OTLP collector: ";

  @TempDir Path folder;

  @Test
  void aPortInUseAndACollectorThatIsDownCostALineEach() throws IOException {
    try (ServerSocket taken = Http.listen()) {
      int port = taken.getLocalPort();
      assertLines(
          busy("prometheus=" + port, "otlp=" + Http.HOST + ":" + Http.freePort()),
          "gpuagent: metrics are not served on 127.0.0.1:" + port + ": Address already in use",
          PUSH_FAILS + "it cannot be connected to");
    }
  }

  @Test
  void aCollectorThatNeverAnswersCostsALine() throws IOException {
    try (ServerSocket deaf = Http.listen()) {
      assertLines(
          busy("otlp=http://" + Http.HOST + ":" + deaf.getLocalPort())
              .environment("OTEL_EXPORTER_OTLP_TIMEOUT", 200),
          PUSH_FAILS + "it does not answer in time");
    }
  }

  @Test
  void aCollectorThatIsSlowerThanTheExitCostsALine() throws IOException {
    try (ServerSocket deaf = Http.listen();
        Running program =
            busy("otlp=http://" + Http.HOST + ":" + deaf.getLocalPort())
                .environment("OTEL_EXPORTER_OTLP_TIMEOUT", 600_000)
                .flags("-Dgpuagent.exit.ms=6000")
                .start()) {
      assertThat(program.send("names 10").finish().succeeded().messages())
          .containsOnlyOnce(PUSH_FAILS + "it does not answer in time");
    }
  }

  @Test
  void aCollectorThatRefusesEveryPushCostsOneLine() throws IOException {
    try (Collector collector = new Collector(401);
        Running program = busy("otlp=" + collector.url()).start()) {
      program.await("several pushes", () -> collector.pushes.size() > 3);
      assertThat(program.finish().succeeded().messages())
          .containsExactly(PUSH_FAILS + "it answers with HTTP status 401");
    }
  }

  @Test
  void aProtocolThatItLacksAndARuntimeWithoutAClientCostALineEach() {
    String collector = "http://" + Http.HOST + ":" + Http.freePort();
    assertLines(
        busy("otlp")
            .environment("OTEL_EXPORTER_OTLP_ENDPOINT", collector)
            .environment("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        PUSH_FAILS + "the agent speaks http/protobuf, not grpc");
    assertLines(
        busy("prometheus=" + Http.freePort(), "otlp=" + collector)
            .flags("--limit-modules", "java.logging,java.instrument"),
        "lacks the module java.net.http");
  }

  @Test
  void seriesAreCappedNamesStayTextAndClientsThatNeverReadHoldNoOneUp() throws IOException {
    int port = Http.freePort();
    List<Socket> stuck = new ArrayList<>();
    try (Collector collector = new Collector(200);
        Running program =
            busy("prometheus=" + port, "otlp=" + collector.url())
                .on(Jdk.V25)
                .flags("--enable-native-access=ALL-UNNAMED")
                .environment("OTEL_METRIC_EXPORT_INTERVAL", 1000)
                .start()) {
      program.awaitOutput("ready").ask("names 10");
      program.await("the first launches", () -> launches(collector) == 10).ask("names 1500");
      program.await(
          "all launches",
          () -> launches(collector) == 1510 && Http.get(port, "/metrics").contains("(n)"));
      for (int i = 0; i < 12; i++) {
        Socket client = new Socket();
        client.setReceiveBufferSize(1024);
        client.connect(new InetSocketAddress(Http.HOST, port));
        String request =
            i % 2 == 0 ? "GET /metrics HTTP/1.1\r\nHost: here\r\n\r\n".repeat(30) : "GET /met";
        client.getOutputStream().write(request.getBytes(UTF_8));
        stuck.add(client);
      }
      String[] page = {""};
      program.await(
          "a page",
          () -> (page[0] = Http.get(port, "/metrics")).contains("gpuagent_operations_total{"));

      Prometheus.check(folder, page[0]);
      assertThat(page[0])
          .contains("range=\"a \\\"b\\\" \\\\ {c},\\nядро 😀 7\"")
          .doesNotContain("hw_energy", "joules");
      assertThat(collector.last("gpuagent.operations"))
          .hasSizeBetween(11, 751)
          .anyMatch(series -> series.label("range").equals(Busy.AWKWARD_NAME + 7))
          .anyMatch(
              series ->
                  series.label("range").equals(Busy.AWKWARD_NAME + "(n)")
                      && series.label("kernel").equals("add"));
      assertThat(program.ask("properties")).isEqualTo("done");
      assertThat(program.finish().succeeded().err()).isEmpty();
    } finally {
      for (Socket client : stuck) {
        client.close();
      }
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(1510);
  }

  @Test
  void besideOpenTelemetrysAgentEachPushesItsOwn() throws IOException {
    Path other = Project.artifact("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0");
    int port = Http.freePort();
    try (Collector collector = new Collector(200)) {
      Launch launch =
          new Launch(folder, Busy.class)
              .flags("-javaagent:" + other, "-XX:TieredStopAtLevel=1")
              .agent("quiet", "otlp", "prometheus=" + port)
              .environment("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url())
              .environment("OTEL_METRIC_EXPORT_INTERVAL", 1000)
              .environment("OTEL_TRACES_EXPORTER", "none")
              .environment("OTEL_LOGS_EXPORTER", "none");
      try (Running program = launch.start()) {
        program.awaitOutput("ready").ask("names 10");
        program.await("both", () -> launches(collector) == 10 && !collector.others.isEmpty());
        program.await(
            "the page", () -> Http.get(port, "/metrics").contains("gpuagent_operations_total"));
        assertThat(Http.get(port, "/metrics")).doesNotContain("jvm_");
        Result run = program.finish().succeeded();
        assertThat(run.messages()).isEmpty();
        assertThat(run.err()).doesNotContain("ERROR ", "Exception");
      }
      assertThat(collector.others.stream().flatMap(push -> Collector.metrics(push).stream()))
          .anyMatch(metric -> metric.getName().equals("jvm.memory.used"))
          .noneMatch(metric -> metric.getName().startsWith("gpuagent"));
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(10);
  }

  @Test
  void unaskedNothingOfThemLoads() {
    try (Running program = busy().flags("-Xlog:class+load:file=classes.log:none").start()) {
      program.await("a snapshot", () -> loaded().contains("jdk.jfr.FlightRecorder "));
      program.finish().succeeded();
    }
    assertThat(loaded())
        .doesNotContain(
            "opentelemetry",
            "prometheus",
            "httpserver",
            "java.net.http",
            "jdk.jfr.internal",
            "ServerSocket");
  }

  private String loaded() {
    Path log = folder.resolve("classes.log");
    return Files.exists(log) ? Project.read(log) : "";
  }

  private static double launches(Collector collector) {
    return Sample.sum(
        collector.last("gpuagent.operations").stream()
            .filter(series -> series.label("kernel").equals("add"))
            .toList());
  }

  private Launch busy(String... options) {
    return new Launch(folder, Busy.class)
        .agent("quiet," + String.join(",", options))
        .environment("OTEL_JAVA_EXPORTER_OTLP_RETRY_DISABLED", true)
        .environment("OTEL_METRIC_EXPORT_INTERVAL", 100);
  }

  private void assertLines(Launch launch, String... lines) {
    try (Running program = launch.start()) {
      Arrays.stream(lines).forEach(program::awaitOutput);
      Result run = program.send("names 10").finish().succeeded();
      assertThat(run.out()).isEqualTo("ready\ndone\n");
      assertThat(run.err()).hasLineCount(lines.length);
    }
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(10);
  }
}
