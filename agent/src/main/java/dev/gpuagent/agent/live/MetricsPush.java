package dev.gpuagent.agent.live;

import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import io.opentelemetry.exporter.otlp.internal.OtlpMetricExporterProvider;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.autoconfigure.spi.internal.DefaultConfigProperties;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.InternalTelemetryVersion;
import io.opentelemetry.sdk.metrics.InstrumentType;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.export.MetricExporter;
import io.opentelemetry.sdk.metrics.export.PeriodicMetricReader;
import java.time.Duration;
import java.util.Collection;

/** Pushes the metrics over OTLP, and tells of the first push that fails. */
final class MetricsPush implements MetricExporter {

  private final MetricExporter exporter;
  private final Exporters owner;

  private MetricsPush(MetricExporter exporter, Exporters owner) {
    this.exporter = exporter;
    this.owner = owner;
  }

  /** Returns once the final figures are out. Without a URL, the OTEL_* variables name it. */
  static void push(String url, ProcessInfo process, LiveFigures figures, Exporters owner) {
    try (PushSender sender = new PushSender()) {
      DefaultConfigProperties config = Otlp.configuration("metrics", url, sender);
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
      try (SdkMeterProvider provider = Metrics.offer(reader, process, figures)) {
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

  @Override
  public CompletableResultCode export(Collection<MetricData> metrics) {
    CompletableResultCode result = exporter.export(metrics);
    return result.whenComplete(
        () -> {
          if (!result.isSuccess()) {
            owner.pushFailed(Otlp.reason(result.getFailureThrowable()));
          }
        });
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
