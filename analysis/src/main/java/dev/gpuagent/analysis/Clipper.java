package dev.gpuagent.analysis;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one recording's events down to a {@link Window}. An operation or a call is in it if it
 * starts there. Totals across an edge count by the part of their busy time that is inside.
 */
final class Clipper {
  private final Window window;
  private final long fromNs;
  private final long toNs;

  /** The latest time in which calls went into totals, which have no time of their own. */
  private TimelineGap omitted = new TimelineGap(0, 0, 0);

  private final Map<Device, Long> storedUntilNs = new HashMap<>();

  /** The window starts at {@code originNs} on the recording's clock. */
  Clipper(Window window, long originNs) {
    this.window = window;
    fromNs = originNs + window.fromNs();
    toNs = originNs + window.toNs();
  }

  /** What findings must take for unseen. */
  List<TimelineGap> outside() {
    List<TimelineGap> holes = new ArrayList<>();
    if (window.fromNs() != Window.ALL.fromNs()) {
      holes.add(new TimelineGap(Long.MIN_VALUE, fromNs, 0));
    }
    if (window.toNs() != Window.ALL.toNs()) {
      holes.add(new TimelineGap(toNs, Long.MAX_VALUE, 0));
    }
    return holes;
  }

  boolean isBefore(long timeNs) {
    return timeNs < fromNs;
  }

  /** Null if nothing of it is inside. */
  @Nullable Event clip(Event event) {
    if (event instanceof Call call) {
      return clip(call);
    } else if (event instanceof OperationTotals totals) {
      return clip(totals);
    } else if (event instanceof DeviceBusy busy) {
      return new DeviceBusy(busy.device(), clip(busy.stretches()));
    } else if (event instanceof StoredEnergy stored) {
      return clip(stored);
    } else if (event instanceof TimelineGap omission) {
      omitted = omission;
      double part = partOf(omission.startNs(), omission.endNs());
      return part == 0
          ? null
          : new TimelineGap(
              Math.max(fromNs, omission.startNs()),
              Math.min(toNs, omission.endNs()),
              Math.round(part * omission.operations()));
    } else if (event instanceof CallTotals calls) {
      double part = partOf(omitted.startNs(), omitted.endNs());
      long count = Math.round(part * calls.count());
      return count == 0
          ? null
          : new CallTotals(
              calls.path(), calls.name(), calls.error(), count, Math.round(part * calls.hostNs()));
    } else if (event instanceof RangeInstance instance) {
      return holds(instance.startNs()) ? event : null;
    } else if (event instanceof InstanceTotals all) {
      double part = partOf(all.firstNs(), all.lastNs());
      return new InstanceTotals(
          all.range(),
          all.firstNs(),
          all.lastNs(),
          Math.round(part * all.gpuNs()),
          thinned(all.times(), part));
    } else if (event instanceof UnattributedWork work) {
      return holds(work.operation().startNs()) ? event : null;
    } else if (event instanceof SensorSample sample) {
      return holds(sample.timeNs()) || sample.quantity() == Quantity.POWER_LIMIT ? event : null;
    } else if (event instanceof MemoryLevel level) {
      // One from before tells what was held at the start.
      return level.timeNs() < toNs ? event : null;
    }
    return event;
  }

  private @Nullable Call clip(Call call) {
    List<Operation> inside =
        call.operations().stream().filter(operation -> holds(operation.startNs())).toList();
    boolean sequel = call.sequel() || !holds(call.startNs());
    return sequel && inside.isEmpty()
        ? null
        : new Call(
            call.caller(),
            call.name(),
            call.kind(),
            call.startNs(),
            call.endNs(),
            call.error(),
            call.attributes(),
            inside,
            sequel);
  }

  private @Nullable OperationTotals clip(OperationTotals totals) {
    List<Stretch> busy = clip(totals.busy());
    double part =
        (double) busy.stream().mapToLong(Stretch::busyNs).sum() / Math.max(1, totals.durationNs());
    Distribution durations = thinned(totals.durations(), part);
    return durations.count() == 0
        ? null
        : new OperationTotals(
            totals.key(),
            totals.thread(),
            Math.round(part * totals.bytes()),
            durations,
            thinned(totals.delays(), part),
            busy,
            storedShare(totals, busy));
  }

  private OperationTotals.@Nullable Energy storedShare(
      OperationTotals totals, List<Stretch> inside) {
    OperationTotals.Energy all = totals.energy();
    long untilNs = storedUntilNs.getOrDefault(totals.key().device(), Long.MAX_VALUE);
    long insideNs = busyNsUntil(untilNs, inside);
    return all == null || insideNs == 0
        ? null
        : all.times(
            (double) insideNs / (double) Math.max(insideNs, busyNsUntil(untilNs, totals.busy())));
  }

  private static long busyNsUntil(long untilNs, List<Stretch> stretches) {
    return stretches.stream()
        .mapToLong(stretch -> stretch.between(Long.MIN_VALUE, untilNs).busyNs())
        .sum();
  }

  private StoredEnergy clip(StoredEnergy stored) {
    storedUntilNs.put(stored.device(), stored.untilNs());
    List<Stretch> drawn = clip(stored.drawn());
    double part = (double) lengthNs(drawn) / (double) Math.max(1, lengthNs(stored.drawn()));
    return new StoredEnergy(
        stored.device(),
        stored.untilNs(),
        stored.source(),
        drawn,
        part * stored.idleJoules(),
        part * stored.otherJoules(),
        part * stored.errorJoules(),
        Math.round(part * stored.measuredNs()),
        stored.notes());
  }

  private static long lengthNs(List<Stretch> stretches) {
    return stretches.stream().mapToLong(stretch -> stretch.endNs() - stretch.startNs()).sum();
  }

  private List<Stretch> clip(List<Stretch> stretches) {
    List<Stretch> inside = new ArrayList<>();
    for (Stretch stretch : stretches) {
      double part = partOf(stretch.startNs(), stretch.endNs());
      if (part > 0) {
        inside.add(
            new Stretch(
                Math.max(fromNs, stretch.startNs()),
                Math.min(toNs, stretch.endNs()),
                Math.round(part * stretch.busyNs())));
      }
    }
    return inside;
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
