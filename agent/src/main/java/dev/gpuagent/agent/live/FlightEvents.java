package dev.gpuagent.agent.live;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The totals as periodic events. Flight Recorder shows NaN and the least long as absent. */
@SuppressWarnings("UnusedVariable") // Flight Recorder reads the fields.
final class FlightEvents {
  private final List<Runnable> hooks = new ArrayList<>();

  /** What the three have in common. */
  @Category("GPU")
  @Period("1 s")
  @StackTrace(false)
  abstract static class GpuEvent extends Event {}

  @Name("gpuagent.Site")
  @Label("GPU Work by Call Site")
  @Description("Totals since gpuagent began to record")
  static final class SiteEvent extends GpuEvent {
    @Label("Device")
    int device;

    @Label("Call Site")
    String site = "";

    @Label("Kind")
    String kind = "";

    @Label("Kernel")
    String kernel = "";

    @Label("Range")
    String range = "";

    @Label("Operations")
    long operations;

    @Label("GPU Time")
    @Timespan
    long gpuTime;

    @Label("Bytes")
    @DataAmount
    long bytes;

    @Label("Joules")
    double joules;
  }

  @Name("gpuagent.Device")
  @Label("GPU Device")
  @Description("Totals since gpuagent began to record, and the latest readings")
  static final class DeviceEvent extends GpuEvent {
    @Label("Device")
    int device;

    @Label("Name")
    String name = "";

    @Label("Busy Time")
    @Timespan
    long busyTime;

    @Label("Joules")
    double joules;

    @Label("Watts")
    double watts;

    @Label("Allocated by the Program")
    @DataAmount
    long allocated;

    @Label("Memory in Use")
    @DataAmount
    long used;
  }

  @Name("gpuagent.Loss")
  @Label("GPU Work Not Measured")
  @Description("Totals since gpuagent began to record")
  static final class LossEvent extends GpuEvent {
    @Label("Kind")
    String kind = "";

    @Label("Count")
    long count;
  }

  FlightEvents(Supplier<Snapshot> snapshots) {
    add(SiteEvent.class, () -> snapshots.get().rows().forEach(FlightEvents::site));
    add(DeviceEvent.class, () -> snapshots.get().boards().forEach(FlightEvents::device));
    add(LossEvent.class, () -> snapshots.get().losses().forEach(FlightEvents::loss));
  }

  /** Gives the final totals, if Flight Recorder still runs. */
  void close() {
    hooks.forEach(FlightRecorder::removePeriodicEvent);
    hooks.forEach(Runnable::run);
  }

  private void add(Class<? extends Event> type, Runnable hook) {
    FlightRecorder.addPeriodicEvent(type, hook);
    hooks.add(hook);
  }

  private static void site(Snapshot.Row row) {
    SiteEvent event = new SiteEvent();
    event.device = row.series().device().id();
    event.site = row.series().site();
    event.kind = row.series().kind().label();
    event.kernel = row.series().name();
    event.range = row.series().range();
    event.operations = row.count();
    event.gpuTime = row.count() == 0 ? Long.MIN_VALUE : row.gpuNs();
    event.bytes = row.bytes();
    event.joules = requireNonNullElse(row.joules(), Double.NaN);
    event.commit();
  }

  private static void device(Snapshot.Board board) {
    DeviceEvent event = new DeviceEvent();
    event.device = board.device().id();
    event.name = board.device().name();
    event.busyTime = board.busyNs();
    event.joules = requireNonNullElse(board.joules(), Double.NaN);
    event.watts = requireNonNullElse(board.watts(), Double.NaN);
    event.allocated = requireNonNullElse(board.allocatedBytes(), Long.MIN_VALUE);
    event.used = requireNonNullElse(board.usedBytes(), Long.MIN_VALUE);
    event.commit();
  }

  private static void loss(Loss.Kind kind, long count) {
    LossEvent event = new LossEvent();
    event.kind = kind.label();
    event.count = count;
    event.commit();
  }
}
