package dev.gpuagent.agent.live;

import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.ProcessInfo;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import io.opentelemetry.api.metrics.ObservableMeasurement;
import io.opentelemetry.sdk.common.InstrumentationScopeInfo;
import io.opentelemetry.sdk.metrics.InstrumentType;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.export.MetricReader;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The metrics, under OpenTelemetry's names where it has one. docs/service.md lists them. */
final class Metrics {
  private final Meter meter;
  private final List<ObservableMeasurement> all = new ArrayList<>();
  private final Metric gpuTime;
  private final Metric operations;
  private final Metric bytes;
  private final Metric energy;
  private final Metric busyTime;
  private final Metric allocated;
  private final Metric held;
  private final Metric peak;
  private final Metric boardEnergy;
  private final Metric power;
  private final Metric utilization;
  private final Metric used;
  private final Metric instances;
  private final Metric instanceTime;
  private final Metric lost;

  /** What was not measured is left out. */
  private record Metric(BiConsumer<Number, Attributes> measurement) {
    void record(@Nullable Number value, AttributesBuilder labels) {
      if (value != null) {
        measurement.accept(value, labels.build());
      }
    }
  }

  private Metrics(Meter meter) {
    this.meter = meter;
    gpuTime = total("gpuagent.gpu.time", "s", "The device's time for a line's operations.");
    operations = count("gpuagent.operations", "{operation}", "Timed device operations.");
    bytes = count("gpuagent.transfer", "By", "What copies and fills moved.");
    energy = total("gpuagent.energy", "J", "A line's estimated share of hw.energy.");
    busyTime = total("gpuagent.device.busy", "s", "Time with any of this JVM's work.");
    allocated = level("gpuagent.device.allocated", "Memory that the program holds.");
    held = level("gpuagent.memory.live", "What a line has allocated and not released.");
    peak = level("gpuagent.memory.peak", "The most that it has held at once.");
    boardEnergy = total("hw.energy", "J", "All that the device drew.");
    power = gauge("hw.power", "W", "What the device draws.");
    utilization = gauge("hw.gpu.utilization", "1", "The busy share, of all processes.");
    used = level("hw.gpu.memory.usage", "Memory in use, by all processes.");
    instances = count("gpuagent.instances", "{instance}", "Finished ranges with an id.");
    instanceTime = total("gpuagent.instance.gpu.time", "s", "Their GPU time.");
    lost = count("gpuagent.lost", "{loss}", "What the agent could not time or record.");
  }

  /** Whoever gets the result must shut it down. */
  static SdkMeterProvider offer(MetricReader reader, ProcessInfo process, LiveFigures figures) {
    InstrumentationScopeInfo scope =
        InstrumentationScopeInfo.builder("gpuagent").setVersion(process.agentVersion()).build();
    SdkMeterProvider provider =
        SdkMeterProvider.builder()
            .setResource(Otlp.resourceOf(process))
            .registerMetricProducer(
                new Histograms(
                    figures, scope, reader.getAggregationTemporality(InstrumentType.HISTOGRAM)))
            .registerMetricReader(reader)
            .build();
    Meter meter =
        provider
            .meterBuilder(scope.getName())
            .setInstrumentationVersion(process.agentVersion())
            .build();
    Metrics metrics = new Metrics(meter);
    ObservableMeasurement[] rest =
        metrics.all.stream().skip(1).toArray(ObservableMeasurement[]::new);
    // With one callback, so that all figures are of one snapshot.
    meter.batchCallback(() -> metrics.observe(figures.latest()), metrics.all.get(0), rest);
    return provider;
  }

  private void observe(Snapshot snapshot) {
    List<Device> devices = snapshot.boards().stream().map(Snapshot.Board::device).toList();
    snapshot.rows().forEach(row -> observe(row, labelsOf(row.series().device(), devices)));
    snapshot.boards().forEach(board -> observe(board, labelsOf(board.device(), devices)));
    for (Snapshot.Held line : snapshot.memory()) {
      AttributesBuilder labels = labelsOf(line.device(), devices).put("site", line.site());
      held.record(line.live().bytes(), labels.put("kind", line.kind().label()));
      peak.record(line.peakBytes(), labels);
    }
    for (Snapshot.Instances range : snapshot.instances()) {
      AttributesBuilder labels = Attributes.builder().put("range", range.range());
      instances.record(range.count(), labels);
      instanceTime.record(range.gpuNs() / 1e9, labels);
    }
    snapshot
        .losses()
        .forEach((kind, sum) -> lost.record(sum, Attributes.builder().put("kind", kind.label())));
  }

  private void observe(Snapshot.Row row, AttributesBuilder labels) {
    Snapshot.Series series = row.series();
    labels
        .put("site", series.site())
        .put("kind", series.kind().label())
        .put("kernel", series.name())
        .put("range", series.range());
    gpuTime.record(row.count() == 0 ? null : row.gpuNs() / 1e9, labels);
    operations.record(row.count(), labels);
    bytes.record(row.bytes() == 0 ? null : row.bytes(), labels);
    energy.record(row.joules(), labels);
  }

  private void observe(Snapshot.Board board, AttributesBuilder labels) {
    Device device = board.device();
    labels.put("hw.type", device.isCpu() ? "cpu" : "gpu");
    labels.put("hw.name", device.name()).put("hw.vendor", device.vendor());
    busyTime.record(board.busyNs() / 1e9, labels);
    allocated.record(board.allocatedBytes(), labels);
    boardEnergy.record(board.joules(), labels);
    power.record(board.watts(), labels);
    utilization.record(board.utilization(), labels);
    used.record(board.usedBytes(), labels);
  }

  /**
   * The UUID is the same in every process, and spelled as nvidia-smi does. Some OpenCL drivers give
   * all their devices the same one.
   */
  static AttributesBuilder labelsOf(Device device, List<Device> all) {
    UUID uuid = device.uuid();
    boolean isTaken =
        uuid != null
            && all.stream()
                .anyMatch(other -> other.id() < device.id() && uuid.equals(other.uuid()));
    String id =
        (uuid == null ? "" : "-" + uuid) + (uuid == null || isTaken ? "-" + device.id() : "");
    return Attributes.builder().put("hw.id", "GPU" + id);
  }

  private Metric total(String name, String unit, String help) {
    return real(
        meter.counterBuilder(name).setUnit(unit).setDescription(help).ofDoubles().buildObserver());
  }

  private Metric count(String name, String unit, String help) {
    return whole(meter.counterBuilder(name).setUnit(unit).setDescription(help).buildObserver());
  }

  private Metric level(String name, String help) {
    return whole(
        meter.upDownCounterBuilder(name).setUnit("By").setDescription(help).buildObserver());
  }

  private Metric gauge(String name, String unit, String help) {
    return real(meter.gaugeBuilder(name).setUnit(unit).setDescription(help).buildObserver());
  }

  private Metric real(ObservableDoubleMeasurement measurement) {
    all.add(measurement);
    return new Metric((value, labels) -> measurement.record(value.doubleValue(), labels));
  }

  private Metric whole(ObservableLongMeasurement measurement) {
    all.add(measurement);
    return new Metric((value, labels) -> measurement.record(value.longValue(), labels));
  }
}
