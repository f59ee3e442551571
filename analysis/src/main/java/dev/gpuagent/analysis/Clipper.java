package dev.gpuagent.analysis;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.InstanceTotals.Spread;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one recording's events down to a {@link Window}. Whatever has one start is in it if that is.
 * Totals across an edge count by the part of their time that is inside.
 */
final class Clipper implements EventVisitor {
  private final Window window;
  private final long fromNs;
  private final long toNs;
  private final Map<Device, Long> storedUntilNs = new HashMap<>();

  /** The part inside of the latest time in which calls went into totals, which have no time. */
  private double gapPart;

  private @Nullable Event inside;
  private boolean estimated;

  /** The window starts at {@code originNs} on the recording's clock. */
  Clipper(Window window, long originNs) {
    this.window = window;
    fromNs = originNs + window.fromNs();
    toNs = originNs + window.toNs();
  }

  /** What findings must take for unseen. */
  List<TimelineGap> outside() {
    List<TimelineGap> gaps = new ArrayList<>();
    if (window.fromNs() != Window.ALL.fromNs()) {
      gaps.add(new TimelineGap(Long.MIN_VALUE, fromNs, 0));
    }
    if (window.toNs() != Window.ALL.toNs()) {
      gaps.add(new TimelineGap(toNs, Long.MAX_VALUE, 0));
    }
    return gaps;
  }

  boolean isBefore(long timeNs) {
    return timeNs < fromNs;
  }

  /** Whether an edge has cut through totals of instances, whose single times are not known. */
  boolean isEstimated() {
    return estimated;
  }

  /** Null if nothing of it is inside. */
  @Nullable Event clip(Event event) {
    inside = event;
    event.visit(this);
    return inside;
  }

  @Override
  public void on(Call call) {
    List<Operation> its = call.operations().stream().filter(one -> holds(one.startNs())).toList();
    boolean sequel = call.sequel() || !holds(call.startNs());
    inside =
        new Call(
            call.caller(),
            call.name(),
            call.kind(),
            call.startNs(),
            call.endNs(),
            call.error(),
            call.attributes(),
            its,
            sequel);
    keepIf(!sequel || !its.isEmpty());
  }

  @Override
  public void on(UnattributedWork work) {
    keepIf(holds(work.operation().startNs()));
  }

  /** What a fault cost is not known, nor when, so it counts in every window. */
  @Override
  public void on(Loss loss) {
    keepIf(loss.kind() == Loss.Kind.FAULT || holds(loss.timeNs()));
  }

  @Override
  public void on(RangeInstance instance) {
    keepIf(holds(instance.startNs()));
  }

  @Override
  public void on(RangeSpan range) {
    keepIf(holds(range.startNs()));
  }

  @Override
  public void on(StackSample sample) {
    keepIf(holds(sample.timeNs()));
  }

  @Override
  public void on(GcPause pause) {
    keepIf(pause.endNs() > fromNs && pause.startNs() < toNs);
  }

  @Override
  public void on(OutOfMemory failure) {
    keepIf(holds(failure.timeNs()));
  }

  @Override
  public void on(Holding held) {
    inside = holds(held.peakNs()) ? held : held.withPeak(held.live().bytes(), held.timeNs());
    keepIf(held.timeNs() < toNs);
  }

  /** One from before tells what held at the start, as for the next two. */
  @Override
  public void on(MemoryLevel level) {
    keepIf(level.timeNs() < toNs);
  }

  @Override
  public void on(SensorInfo info) {
    keepIf(info.timeNs() < toNs);
  }

  @Override
  public void on(SensorSample sample) {
    boolean lasts = sample.quantity() == Quantity.POWER_LIMIT;
    keepIf(lasts ? sample.timeNs() < toNs : holds(sample.timeNs()));
  }

  @Override
  public void on(TimelineGap gap) {
    gapPart = partOf(gap.startNs(), gap.endNs());
    long operations = Math.round(gapPart * gap.operations());
    inside =
        new TimelineGap(Math.max(fromNs, gap.startNs()), Math.min(toNs, gap.endNs()), operations);
    keepIf(gapPart > 0);
  }

  @Override
  public void on(CallTotals calls) {
    long count = Math.round(gapPart * calls.count());
    long hostNs = Math.round(gapPart * calls.hostNs());
    inside = new CallTotals(calls.path(), calls.name(), calls.error(), count, hostNs);
    keepIf(count > 0);
  }

  @Override
  public void on(InstanceTotals all) {
    double part = partOf(all.firstNs(), all.lastNs());
    estimated |= part > 0 && part < 1;
    Map<Usage, Spread> usage = new EnumMap<>(Usage.class);
    all.usage().forEach((kind, spread) -> usage.put(kind, thinned(spread, part)));
    InstanceTotals some = new InstanceTotals(all.range(), all.firstNs(), all.lastNs(), usage);
    inside = part == 1 ? all : some;
    keepIf(some.count() > 0);
  }

  @Override
  public void on(DeviceBusy busy) {
    inside = new DeviceBusy(busy.device(), cut(busy.stretches()));
  }

  @Override
  public void on(OperationTotals totals) {
    List<Stretch> busy = cut(totals.busy());
    double part = (double) busyNsUntil(Long.MAX_VALUE, busy) / Math.max(1, totals.durationNs());
    Distribution durations = thinned(totals.durations(), part);
    long untilNs = storedUntilNs.getOrDefault(totals.key().device(), Long.MAX_VALUE);
    double storedNs = (double) busyNsUntil(untilNs, busy);
    double allStoredNs = Math.max(storedNs, (double) busyNsUntil(untilNs, totals.busy()));
    OperationTotals.Energy energy = totals.energy();
    Map<Geometry, Long> geometries = new LinkedHashMap<>(totals.geometries());
    geometries.replaceAll((geometry, ns) -> Math.round(part * ns));
    inside =
        new OperationTotals(
            totals.key(),
            totals.thread(),
            Math.round(part * totals.bytes()),
            durations,
            thinned(totals.delays(), part),
            busy,
            geometries,
            totals.sizes().stream()
                .map(size -> thinned(size, part))
                .filter(size -> size.count() > 0)
                .toList(),
            energy == null || storedNs == 0 ? null : energy.times(storedNs / allStoredNs));
    keepIf(durations.count() > 0);
  }

  @Override
  public void on(StoredEnergy stored) {
    storedUntilNs.put(stored.device(), stored.untilNs());
    List<Stretch> drawn = cut(stored.drawn());
    double part = (double) lengthNs(drawn) / (double) Math.max(1, lengthNs(stored.drawn()));
    inside =
        new StoredEnergy(
            stored.device(),
            stored.untilNs(),
            stored.source(),
            drawn,
            part * stored.idleJoules(),
            part * stored.otherJoules(),
            part * stored.errorJoules(),
            Math.round(part * stored.measuredNs()),
            Math.round(part * stored.gapNs()),
            stored.notes());
  }

  private void keepIf(boolean kept) {
    inside = kept ? inside : null;
  }

  private static long busyNsUntil(long untilNs, List<Stretch> all) {
    return all.stream()
        .mapToLong(stretch -> stretch.between(Long.MIN_VALUE, untilNs).busyNs())
        .sum();
  }

  private static long lengthNs(List<Stretch> stretches) {
    return stretches.stream().mapToLong(stretch -> stretch.endNs() - stretch.startNs()).sum();
  }

  private List<Stretch> cut(List<Stretch> stretches) {
    return stretches.stream()
        .filter(stretch -> partOf(stretch.startNs(), stretch.endNs()) > 0)
        .map(stretch -> stretch.between(fromNs, toNs))
        .toList();
  }

  private static SizeTotals thinned(SizeTotals all, double part) {
    Distribution times = thinned(all.durations(), part);
    double kept = (double) times.count() / (double) Math.max(1, all.count());
    return new SizeTotals(
        all.size(), kept * all.sumOfSizes(), Math.round(kept * all.gpuNs()), times);
  }

  private static Spread thinned(Spread all, double part) {
    Distribution each = thinned(all.each(), part);
    double kept = (double) each.count() / (double) Math.max(1, all.each().count());
    return new Spread(Math.round(kept * all.sum()), each);
  }

  private static Distribution thinned(Distribution times, double part) {
    List<Distribution.Bucket> buckets = new ArrayList<>();
    long seen = 0;
    for (Distribution.Bucket bucket : times.buckets()) {
      long count = Math.round(part * (seen + bucket.count())) - Math.round(part * seen);
      seen += bucket.count();
      if (count > 0) {
        buckets.add(new Distribution.Bucket(bucket.nanoseconds(), count));
      }
    }
    return new Distribution(times.minNs(), times.maxNs(), buckets);
  }

  private double partOf(long startNs, long endNs) {
    if (endNs <= startNs) {
      return holds(startNs) ? 1 : 0;
    }
    return (double) Math.max(0, Math.min(toNs, endNs) - Math.max(fromNs, startNs))
        / (double) (endNs - startNs);
  }

  private boolean holds(long timeNs) {
    return timeNs >= fromNs && timeNs < toNs;
  }
}
