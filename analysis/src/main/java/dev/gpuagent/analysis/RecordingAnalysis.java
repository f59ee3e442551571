package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.findings.Chronology;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallSites;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Events;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds the events of one recording to its {@link Analysis}, however many parts they come in. */
public final class RecordingAnalysis implements PartSink {
  private static final int MAX_KEYS = 50_000;

  private static final int MAX_THREAD_PARTS = 100_000;

  private final Analysis analysis;
  private final CallSites sites;
  private final Chronology chronology;
  private final long shiftNs;
  private final Map<Device, DeviceTotals> devices = new LinkedHashMap<>();
  private final Map<Key, KeyTotals> keys = new HashMap<>();
  private final @Nullable Clipper clipper;

  /** The latest level of each device before the window. */
  private final Map<Device, MemoryLevel> levelsBefore = new HashMap<>();

  /** In a folded part, until when each device's energy is stored, on the common clock. */
  private final Map<Device, Long> storedUntilNs = new HashMap<>();

  private int threadParts;
  private ProcessInfo process;
  private long missingOperations;
  private long latestNs;

  RecordingAnalysis(
      Analysis analysis,
      ProcessInfo process,
      SiteRules rules,
      Chronology chronology,
      long shiftNs,
      @Nullable Clipper clipper) {
    this.clipper = clipper;
    this.analysis = analysis;
    this.process = process;
    this.sites = new CallSites(rules);
    this.chronology = chronology;
    this.shiftNs = shiftNs;
    latestNs = process.foldedUntilNs();
    if (clipper != null) {
      clipper.outside().forEach(chronology::add);
    }
  }

  @Override
  public void accept(Event event) {
    Event inside = clipper == null ? event : clipper.clip(event);
    if (inside != null) {
      count(inside);
      diagnose(inside);
    }
    if (clipper != null) {
      noteEarlierWork(event, clipper);
    }
  }

  /** The first readings in the window lag, and so hold some of the work before it. */
  private void noteEarlierWork(Event event, Clipper window) {
    if (event instanceof Call call) {
      for (Operation operation : call.operations()) {
        if (window.isBefore(operation.startNs())) {
          device(operation.queue().device())
              .addEarlier(Stretch.solid(operation.startNs(), operation.endNs()).shifted(shiftNs));
        }
      }
    } else if (event instanceof DeviceBusy busy) {
      busy.stretches().stream()
          .filter(stretch -> stretch.startNs() + shiftNs >= storedUntilNs(busy.device()))
          .filter(stretch -> window.isBefore(stretch.endNs()))
          .forEach(stretch -> device(busy.device()).addEarlier(stretch.shifted(shiftNs)));
    }
  }

  /** Takes an event for the figures alone. */
  public void count(Event event) {
    latestNs = Math.max(latestNs, Events.timeOf(event, latestNs));
    if (event instanceof Call call) {
      if (!call.sequel()) {
        analysis.countCalls(
            sites.of(call.caller().path()),
            call.name(),
            call.error(),
            1,
            call.endNs() - call.startNs());
      }
      for (Operation operation : call.operations()) {
        add(operation, call.caller()).row.delays().add(operation.startNs() - call.startNs());
      }
    } else if (event instanceof UnattributedWork work) {
      add(work.operation(), null);
    } else if (event instanceof OperationTotals totals) {
      add(totals);
    } else if (event instanceof CallTotals calls) {
      analysis.countCalls(
          sites.of(calls.path()), calls.name(), calls.error(), calls.count(), calls.hostNs());
    } else if (event instanceof MemoryLevel level) {
      add(level);
    } else if (event instanceof DeviceBusy busy) {
      busy.stretches()
          .forEach(
              stretch ->
                  device(busy.device())
                      .busy(stretch.shifted(shiftNs), storedUntilNs(busy.device())));
    } else if (event instanceof StoredEnergy stored) {
      storedUntilNs.put(stored.device(), stored.untilNs() + shiftNs);
      device(stored.device()).add(stored.on(stored.device(), shiftNs));
    } else if (event instanceof SensorSample sample) {
      device(sample.device()).add(this, sample.on(sample.device(), shiftNs));
    } else if (event instanceof SensorInfo info) {
      device(info.device()).add(this, info.on(info.device(), shiftNs));
    } else if (event instanceof Loss loss) {
      add(loss);
    } else if (event instanceof TimelineGap omission) {
      analysis.countOmitted(omission.operations());
      analysis.span(omission.startNs() + shiftNs, omission.endNs() + shiftNs);
    } else if (event instanceof InstanceTotals totals) {
      analysis.count(totals);
    } else if (event instanceof RangeInstance instance) {
      analysis.rank(instance.shifted(shiftNs));
    } else if (event instanceof DeviceFound found) {
      // Fixes the order of devices, but does not hold up the energy of one that is never used here.
      analysis.device(process, found.device());
    }
  }

  /** Takes an event for the findings and the causes of idle time alone. */
  public void diagnose(Event event) {
    if (event instanceof Call call) {
      chronology.add(call);
      // Totals of calls have no times, so only this tells the summary when the run began.
      if (!call.sequel()) {
        analysis.span(call.startNs() + shiftNs, call.endNs() + shiftNs);
      }
    } else if (event instanceof StackSample sample) {
      chronology.add(sample);
    } else if (event instanceof UnattributedWork work) {
      chronology.addUnattributed(work.operation());
    } else if (event instanceof SensorSample sample) {
      chronology.add(sample);
    } else if (event instanceof GcPause pause) {
      chronology.add(pause);
    } else if (event instanceof TimelineGap omission) {
      chronology.add(omission);
    }
  }

  @Override
  public void end(boolean complete) {
    storedUntilNs.clear();
    devices.values().forEach(device -> device.fallSilent(this));
    analysis.partEnded(this, complete);
  }

  /** Goes on with a part, if that is the next of this recording. */
  boolean resume(ProcessInfo next) {
    boolean follows =
        next.key() == process.key()
            && next.part() == process.lastPart() + 1
            && next.folded() == null;
    process = follows ? next : process;
    return follows;
  }

  /** Whether its next part can still come. Parts are read by host, and there in order of start. */
  boolean mayGoOnAfter(ProcessInfo other, long otherShiftNs) {
    return other.key() != process.key()
        && other.host().equals(process.host())
        && other.startNs() + otherShiftNs < latestNs + shiftNs;
  }

  void finish(Consumer<EnergyCharge> charges) {
    chronology.drain();
    levelsBefore
        .values()
        .forEach(level -> analysis.device(process, level.device()).hold(level.bytes()));
    // A loss names no device.
    devices.values().forEach(device -> device.addMissing(missingOperations));
    devices.values().forEach(device -> device.leave(charges));
  }

  private KeyTotals add(Operation operation, @Nullable Caller caller) {
    KeyTotals totals = totals(Key.of(operation, caller));
    Stretch busy = Stretch.solid(operation.startNs() + shiftNs, operation.endNs() + shiftNs);
    KeyTotals.ThreadPart thread = thread(totals, caller == null ? null : caller.thread().name());
    totals.count(thread, 1, operation.work().bytes());
    totals.add(thread, busy, Long.MIN_VALUE);
    analysis.span(busy.startNs(), busy.endNs());
    totals.device.busy(busy, Long.MIN_VALUE);
    totals.device.countOperations(1);
    totals.row.durations().add(operation.durationNs());
    return totals;
  }

  private void add(OperationTotals more) {
    KeyTotals totals = totals(more.key());
    KeyTotals.ThreadPart thread = thread(totals, more.thread());
    totals.count(thread, more.count(), more.bytes());
    OperationTotals.Energy stored = more.energy();
    if (stored != null) {
      totals.device.add(totals, stored);
    }
    long untilNs = storedUntilNs(more.key().device());
    for (Stretch stretch : more.busy()) {
      totals.add(thread, stretch.shifted(shiftNs), untilNs);
      analysis.span(stretch.startNs() + shiftNs, stretch.endNs() + shiftNs);
    }
    totals.device.countOperations(more.count());
    totals.row.durations().add(more.durations());
    totals.row.delays().add(more.delays());
  }

  private long storedUntilNs(Device device) {
    return storedUntilNs.getOrDefault(device, Long.MIN_VALUE);
  }

  private void add(MemoryLevel level) {
    if (clipper != null && clipper.isBefore(level.timeNs())) {
      levelsBefore.merge(
          level.device(),
          level,
          (known, other) -> other.timeNs() >= known.timeNs() ? other : known);
    } else {
      analysis.device(process, level.device()).hold(level.bytes());
    }
  }

  private KeyTotals.ThreadPart thread(KeyTotals key, @Nullable String name) {
    String known = requireNonNullElse(name, "(unknown)");
    KeyTotals.ThreadPart part = key.threads.get(known);
    return part != null
        ? part
        : key.threads.computeIfAbsent(
            threadParts++ < MAX_THREAD_PARTS ? known : Text.OTHERS,
            kept -> new KeyTotals.ThreadPart(analysis.group(Grouping.THREAD, kept), key.row));
  }

  private void add(Loss loss) {
    analysis.count(loss);
    missingOperations += Events.operationsIn(loss);
    Loss.Place place = loss.place();
    if (place != null) {
      analysis.countMissing(
          new SiteRow.Label(sites.of(place.path()), place.kind(), place.name()), loss.count());
    }
  }

  private KeyTotals totals(Key key) {
    if (keys.size() >= MAX_KEYS) {
      keys.clear();
    }
    return keys.computeIfAbsent(key, this::open);
  }

  private KeyTotals open(Key key) {
    SiteRow row = analysis.row(new SiteRow.Label(sites.of(key.path()), key.kind(), key.name()));
    DeviceTotals device = device(key.device());
    String processName = process.host() + " pid " + process.pid();
    List<Totals> totals = new ArrayList<>(List.of(row.totals(), row.stack(key.path())));
    Set<GroupTotals> groups = new LinkedHashSet<>();
    groups.add(device.group);
    groups.add(analysis.group(Grouping.HOST, process.host()));
    GroupTotals own = analysis.group(Grouping.PROCESS, processName);
    own.program = process.name();
    groups.add(own);
    Task task = key.stage();
    if (task != null) {
      GroupTotals stage =
          analysis.group(Grouping.STAGE, task.application() + " stage " + task.stage());
      groups.add(stage);
      totals.add(stage.processes.get(processName));
    }
    for (String range = key.range(); range != null; range = RangePaths.outer(range)) {
      groups.add(analysis.group(Grouping.RANGE, range));
    }
    for (GroupTotals group : groups) {
      totals.add(group.totals);
      totals.add(group.sites.get(row.label()));
    }
    return new KeyTotals(process.key(), key, row, device, totals);
  }

  private DeviceTotals device(Device device) {
    DeviceTotals totals = devices.get(device);
    if (totals == null) {
      totals = analysis.device(process, device);
      totals.join();
      devices.put(device, totals);
    }
    return totals;
  }
}
