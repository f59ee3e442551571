package dev.gpuagent.agent.live;

import dev.gpuagent.analysis.live.Buckets;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.Usage;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.sdk.common.InstrumentationScopeInfo;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.DoubleExemplarData;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.export.MetricProducer;
import io.opentelemetry.sdk.metrics.internal.data.ImmutableHistogramPointData;
import io.opentelemetry.sdk.metrics.internal.data.ImmutableMetricData;
import io.opentelemetry.sdk.resources.Resource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The histograms of instances. OpenTelemetry has no instrument that observes one. */
final class Histograms implements MetricProducer {
  private static final List<Kind> KINDS =
      List.of(
          new Kind("gpuagent.request.gpu.time", "s", "The GPU time of a request.", Usage.GPU),
          new Kind("gpuagent.request.wait", "s", "How long the device blocked it.", Usage.WAIT),
          new Kind(
              "gpuagent.request.queued", "s", "How long its work did not start.", Usage.QUEUED),
          new Kind("gpuagent.request.transfer", "By", "What it moved.", Usage.BYTES),
          new Kind("gpuagent.request.energy", "J", "Its GPU time at its range's power.", null));

  private final LiveFigures figures;
  private final InstrumentationScopeInfo scope;
  private final AggregationTemporality temporality;
  private final Map<List<?>, Buckets> sent = new HashMap<>();
  private long sinceNs = WallClock.of(System.nanoTime());

  /** Energy is no usage, as it is not measured by instance. */
  private record Kind(String name, String unit, String help, @Nullable Usage usage) {}

  Histograms(
      LiveFigures figures, InstrumentationScopeInfo scope, AggregationTemporality temporality) {
    this.figures = figures;
    this.scope = scope;
    this.temporality = temporality;
  }

  @Override
  public synchronized Collection<MetricData> produce(Resource resource) {
    List<Snapshot.Instances> ranges = figures.latest().instances();
    long nowNs = WallClock.of(System.nanoTime());
    List<MetricData> metrics = new ArrayList<>();
    for (Kind kind : KINDS) {
      List<HistogramPointData> points = new ArrayList<>();
      for (Snapshot.Instances range : ranges) {
        Buckets all = kind.usage == null ? range.joules() : range.usage().get(kind.usage);
        if (all != null) {
          points.add(point(kind, range, all, nowNs));
        }
      }
      if (!points.isEmpty()) {
        metrics.add(
            ImmutableMetricData.createDoubleHistogram(
                resource,
                scope,
                kind.name,
                kind.help,
                kind.unit,
                HistogramData.create(temporality, points)));
      }
    }
    sinceNs = temporality == AggregationTemporality.DELTA ? nowNs : sinceNs;
    return metrics;
  }

  private HistogramPointData point(Kind kind, Snapshot.Instances range, Buckets all, long nowNs) {
    Buckets before =
        temporality == AggregationTemporality.DELTA
            ? sent.put(List.of(kind, range.range()), all)
            : null;
    Buckets shown = before == null ? all : all.since(before);
    return ImmutableHistogramPointData.create(
        sinceNs,
        nowNs,
        Attributes.of(AttributeKey.stringKey("range"), range.range()),
        shown.sum(),
        false,
        0,
        false,
        0,
        shown.bounds(),
        shown.counts(),
        exemplars(kind, range, shown));
  }

  private List<DoubleExemplarData> exemplars(Kind kind, Snapshot.Instances range, Buckets shown) {
    Usage usage = kind.usage == null ? Usage.GPU : kind.usage;
    Double watts = range.watts();
    double scale = Buckets.scaleOf(usage) * (kind.usage != null ? 1 : watts == null ? 0 : watts);
    List<DoubleExemplarData> all = new ArrayList<>();
    for (Exemplars.Exemplar one : figures.exemplars.of(range.range(), usage)) {
      double value = scale * one.instance().usage().getOrDefault(usage, 0L);
      RootSpan span = one.span();
      if (scale > 0 && shown.counts().get(shown.indexOf(value)) > 0) {
        all.add(
            DoubleExemplarData.create(
                span != null && span.traceId().equals(one.instance().id())
                    ? Attributes.empty()
                    : Attributes.of(AttributeKey.stringKey("id"), one.instance().id()),
                WallClock.of(one.instance().endNs()),
                span == null ? SpanContext.getInvalid() : SpanPush.contextOf(span, span.id()),
                value));
      }
    }
    return all;
  }
}
