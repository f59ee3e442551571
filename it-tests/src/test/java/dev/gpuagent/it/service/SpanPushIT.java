package dev.gpuagent.it.service;

import static dev.gpuagent.it.service.Kernels.EMBED_NS;
import static dev.gpuagent.it.service.Kernels.SCORE_NS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Result;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a collector gets of requests. */
class SpanPushIT extends SdkRuns {
  @ParameterizedTest
  @ValueSource(strings = {"cumulative", "delta"})
  void histogramsArePushedWithTheirTraces(String temporality) throws IOException {
    try (Collector collector = new Collector(200)) {
      Launch launch =
          program("jcuda", "on", "otlp=" + collector.url())
              .environment("OTEL_METRIC_EXPORT_INTERVAL", 200)
              .environment("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", temporality);
      run(launch, "child", "renamed", "child", "renamed", "renamed");

      List<HistogramDataPoint> points = collector.histogram("gpuagent.request.gpu.time", "child");
      List<HistogramDataPoint> counted =
          points.subList(temporality.equals("delta") ? 0 : points.size() - 1, points.size());
      assertThat(points).hasSizeGreaterThan(2);
      assertThat(counted.stream().mapToLong(point -> point.getBucketCounts(1)).sum()).isEqualTo(2);
      assertThat(counted.stream().mapToDouble(HistogramDataPoint::getSum).sum())
          .isCloseTo(2 * SCORE_NS / 1e9, withinPercentage(1e-6));
      assertThat(points.stream().flatMap(point -> point.getExemplarsList().stream()))
          .extracting(one -> HexFormat.of().formatHex(one.getTraceId().toByteArray()))
          .isSubsetOf(traces.get(0), traces.get(3))
          .contains(traces.get(3));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcuda", "lwjgl"})
  void childSpansHangUnderTheSpanThatLaunched(String binding) throws IOException {
    try (Collector collector = new Collector(200)) {
      run(program(binding, "on", "otlp=" + collector.url()), "renamed", "many", "idle");

      List<Collector.Span> first = collector.spansOf(traces.get(0));
      assertThat(first)
          .extracting(
              span -> span.parent() + " " + span.name() + " " + span.number("gpuagent.gpu_ns"))
          .containsExactlyInAnyOrder(
              spans.get(0) + " score " + 2 * SCORE_NS,
              spans.get(1) + " embed " + 3 * EMBED_NS,
              spans.get(0) + " score " + SCORE_NS);
      assertThat(first)
          .anyMatch(span -> span.text("gpuagent.site").endsWith(Framework.SDK.line("root")));
      List<Collector.Span> many = collector.spansOf(traces.get(2));
      assertThat(many).hasSize(32);
      assertThat(many.stream().mapToLong(span -> span.number("gpuagent.operations")).sum())
          .isEqualTo(100);
      assertThat(many)
          .filteredOn(span -> span.number("gpuagent.operations") > 1)
          .extracting(Collector.Span::parent)
          .containsExactly(spans.get(2));
      assertThat(collector.spans).hasSize(35);
    }
  }

  @Test
  void nothingIsSentOfATraceThatIsNotSampled() throws IOException {
    try (Collector collector = new Collector(200)) {
      run(program("jcuda", "off", "otlp=" + collector.url()), "child");

      assertThat(collector.spans).isEmpty();
      assertThat(Sample.sum(collector.last("gpuagent.instances"))).isEqualTo(1);
    }
  }

  @Test
  void nothingIsSentWithoutTheOption() throws IOException {
    try (Collector collector = new Collector(200)) {
      run(
          program("jcuda", "on", "").environment("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url()),
          "child");

      assertThat(collector.spans).isEmpty();
      assertThat(collector.pushes).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"404,,it answers with HTTP status 404", "200,/own/path,does not end in /v1/metrics"})
  void aCollectorThatTakesNoSpansCostsOnlyThose(int status, String path, String reason)
      throws IOException {
    try (Collector collector = new Collector(status)) {
      String url = collector.url() + (path == null ? "" : path);
      Result run = run(program("jcuda", "on", "otlp=" + url), "child", "child", "many");

      assertThat(run.messages())
          .filteredOn(line -> line.contains("spans"))
          .singleElement()
          .asString()
          .contains(reason);
      assertThat(ranges(exact())).isEqualTo(Map.of("child", 2L, "many", 100L));
    }
  }
}
