package dev.gpuagent.agent.live;

import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import io.opentelemetry.exporter.internal.FailedExportException;
import io.opentelemetry.exporter.otlp.internal.OtlpConfigUtil;
import io.opentelemetry.exporter.otlp.internal.OtlpMetricExporterProvider;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.autoconfigure.spi.internal.DefaultConfigProperties;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.InternalTelemetryVersion;
import io.opentelemetry.sdk.common.export.HttpResponse;
import io.opentelemetry.sdk.metrics.InstrumentType;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.export.MetricExporter;
import io.opentelemetry.sdk.metrics.export.PeriodicMetricReader;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pushes the metrics over OTLP, and tells of the first push that fails. */
final class MetricsPush implements MetricExporter {
  private static final String HTTP = OtlpConfigUtil.PROTOCOL_HTTP_PROTOBUF;

  private final MetricExporter exporter;
  private final Exporters owner;

  private MetricsPush(MetricExporter exporter, Exporters owner) {
    this.exporter = exporter;
    this.owner = owner;
  }

  /** Returns once the final figures are out. Without a URL, the OTEL_* variables name it. */
  static void push(String url, ProcessInfo process, LiveFigures figures, Exporters owner) {
    try (PushSender sender = new PushSender()) {
      DefaultConfigProperties config = configuration(url, sender);
      MetricsPush exporter =
          new MetricsPush(new OtlpMetricExporterProvider().createExporter(config), owner);
      PeriodicMetricReader reader =
          PeriodicMetricReader.builder(exporter)
              .setInterval(config.getDuration("otel.metric.export.interval", Duration.ofMinutes(1)))
              // The exporter keeps its own time. Pushes that overlap could arrive out of order.
              .setExporterTimeout(Duration.ofDays(1))
              // Its metrics of itself would pass for those of the program's OpenTelemetry.
              .setInternalTelemetryVersion(InternalTelemetryVersion.LEGACY)
              .build();
      try (SdkMeterProvider provider = Metrics.offer(reader, process, figures::latest)) {
        // The first push tells early of a collector that is down. The second is for an exit that
        // does not wait for the energy fit, and closing makes the last.
        provider.forceFlush();
        figures.counted.await();
        provider.forceFlush().whenComplete(() -> owner.countsAreOut = true);
        figures.ended.await();
      }
    } catch (ConfigurationException | IllegalArgumentException bad) {
      owner.pushFailed(Text.reason(bad));
    }
  }

  private static DefaultConfigProperties configuration(String url, PushSender sender) {
    String prefix = "otel.exporter.otlp.";
    Map<String, String> given =
        Map.of(prefix + "metrics.endpoint", url, prefix + "metrics.protocol", HTTP);
    DefaultConfigProperties config =
        DefaultConfigProperties.create(Map.of(prefix + "protocol", HTTP), sender)
            .withOverrides(url.isEmpty() ? Map.of() : given);
    String protocol = OtlpConfigUtil.getOtlpProtocol(OtlpConfigUtil.DATA_TYPE_METRICS, config);
    if (!protocol.equals(HTTP)) {
      throw new ConfigurationException(
          "the agent speaks " + HTTP + ", not " + protocol + ": give its HTTP port as otlp=URL");
    }
    return config;
  }

  @Override
  public CompletableResultCode export(Collection<MetricData> metrics) {
    CompletableResultCode result = exporter.export(metrics);
    return result.whenComplete(
        () -> {
          if (!result.isSuccess()) {
            owner.pushFailed(reason(result.getFailureThrowable()));
          }
        });
  }

  private static String reason(@Nullable Throwable failure) {
    if (failure instanceof FailedExportException.HttpExportException http) {
      HttpResponse response = http.getResponse();
      if (response != null) {
        return "it answers with HTTP status " + response.getStatusCode();
      }
    }
    Throwable cause = failure;
    while (cause != null && !(cause instanceof IOException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof ConnectException) {
      return "it cannot be connected to";
    }
    return cause == null || cause instanceof HttpTimeoutException
        ? Exporters.SLOW
        : Text.reason(cause);
  }

  @Override
  public AggregationTemporality getAggregationTemporality(InstrumentType type) {
    return exporter.getAggregationTemporality(type);
  }

  @Override
  public CompletableResultCode flush() {
    return exporter.flush();
  }

  @Override
  public CompletableResultCode shutdown() {
    return exporter.shutdown();
  }
}
