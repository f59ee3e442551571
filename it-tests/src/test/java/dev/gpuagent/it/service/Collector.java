package dev.gpuagent.it.service;

import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.ResourceMetrics;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OTLP receiver, which keeps the pushes of gpuagent apart from any others. */
final class Collector implements AutoCloseable {
  final List<ResourceMetrics> pushes = new CopyOnWriteArrayList<>();
  final List<ResourceMetrics> others = new CopyOnWriteArrayList<>();
  final List<Span> spans = new CopyOnWriteArrayList<>();
  volatile String tenant;

  private final HttpServer server = HttpServer.create(new InetSocketAddress(Http.HOST, 0), 0);

  record Span(
      String trace,
      String id,
      String parent,
      String name,
      String service,
      String scope,
      long startNs,
      long endNs,
      Map<String, AnyValue> attributes) {
    long number(String key) {
      return attributes.get(key).getIntValue();
    }

    String text(String key) {
      return attributes.get(key).getStringValue();
    }
  }

  Collector(int status) throws IOException {
    server.createContext(
        "/v1/metrics",
        exchange -> {
          try (exchange) {
            tenant = exchange.getRequestHeaders().getFirst("tenant");
            for (ResourceMetrics push :
                ExportMetricsServiceRequest.parseFrom(exchange.getRequestBody())
                    .getResourceMetricsList()) {
              boolean ours =
                  push.getScopeMetricsList().stream()
                      .allMatch(scope -> scope.getScope().getName().equals("gpuagent"));
              (ours ? pushes : others).add(push);
            }
            exchange.sendResponseHeaders(status, -1);
          }
        });
    server.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                .getResourceSpansList()
                .forEach(this::add);
            exchange.sendResponseHeaders(status, -1);
          }
        });
    server.start();
  }

  /** One point from each push that has that range. */
  List<HistogramDataPoint> histogram(String name, String range) {
    return pushes.stream()
        .flatMap(push -> metrics(push).stream())
        .filter(metric -> metric.getName().equals(name))
        .flatMap(metric -> metric.getHistogram().getDataPointsList().stream())
        .filter(point -> labels(point.getAttributesList()).get("range").equals(range))
        .toList();
  }

  List<Span> spansOf(String trace) {
    return spans.stream().filter(span -> span.trace.equals(trace)).toList();
  }

  private void add(ResourceSpans push) {
    String service = labels(push.getResource().getAttributesList()).get("service.name");
    for (ScopeSpans scope : push.getScopeSpansList()) {
      spans.addAll(
          scope.getSpansList().stream()
              .map(
                  span ->
                      new Span(
                          HexFormat.of().formatHex(span.getTraceId().toByteArray()),
                          HexFormat.of().formatHex(span.getSpanId().toByteArray()),
                          HexFormat.of().formatHex(span.getParentSpanId().toByteArray()),
                          span.getName(),
                          service,
                          scope.getScope().getName(),
                          span.getStartTimeUnixNano(),
                          span.getEndTimeUnixNano(),
                          span.getAttributesList().stream()
                              .collect(toMap(KeyValue::getKey, KeyValue::getValue))))
              .toList());
    }
  }

  String url() {
    return "http://" + Http.HOST + ":" + server.getAddress().getPort();
  }

  /** In the last push. */
  List<Sample> last(String name) {
    return pushes.isEmpty()
        ? List.of()
        : metrics(pushes.get(pushes.size() - 1)).stream()
            .filter(metric -> metric.getName().equals(name))
            .flatMap(metric -> metric.getSum().getDataPointsList().stream())
            .map(
                point ->
                    new Sample(
                        labels(point.getAttributesList()),
                        point.hasAsInt() ? point.getAsInt() : point.getAsDouble()))
            .toList();
  }

  static List<Metric> metrics(ResourceMetrics push) {
    return push.getScopeMetricsList().stream()
        .flatMap(scope -> scope.getMetricsList().stream())
        .toList();
  }

  static Map<String, String> labels(List<KeyValue> attributes) {
    return attributes.stream()
        .collect(toMap(KeyValue::getKey, pair -> pair.getValue().getStringValue()));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
