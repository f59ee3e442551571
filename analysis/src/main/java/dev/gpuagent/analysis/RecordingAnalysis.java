package dev.gpuagent.analysis;

import dev.gpuagent.analysis.findings.Chronology;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Stretch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the events of one recording to its {@link Analysis}, however many parts they come in. */
public final class RecordingAnalysis implements PartSink {
  final RecordingTotals totals;
  final @Nullable Clipper clipper;
  private final Analysis analysis;
  private final Chronology chronology;
  private long latestNs;

  /** The latest level of each device before the window. */
  private final Map<Device, MemoryLevel> levelsBefore = new HashMap<>();

  /** The same of each holder, until it has one inside. */
  private final Map<Holder, Holding> heldBefore = new LinkedHashMap<>();

  RecordingAnalysis(
      Analysis analysis, RecordingTotals totals, Chronology chronology, @Nullable Clipper clipper) {
    this.analysis = analysis;
    this.totals = totals;
    this.chronology = chronology;
    this.clipper = clipper;
    latestNs = totals.process.foldedUntilNs();
    if (clipper != null) {
      clipper.outside().forEach(chronology::accept);
    }
  }

  @Override
  public void accept(Event event) {
    Event inside = clipper == null ? event : clipper.clip(event);
    if (event instanceof Holding held) {
      hold(held, inside);
    } else if (clipper != null
        && event instanceof MemoryLevel level
        && clipper.isBefore(level.timeNs())) {
      levelsBefore.merge(
          level.device(),
          level,
          (known, other) -> other.timeNs() >= known.timeNs() ? other : known);
    } else if (inside != null) {
      count(inside);
      chronology.accept(inside);
    }
    if (clipper != null) {
      noteEarlierWork(clipper).accept(event);
    }
  }

  /** Tells the observer of totals, under the key that they count under. */
  public void observe(BiConsumer<Key, OperationTotals> observer) {
    totals.observer = observer;
  }

  /** Takes an event for the figures alone. */
  public void count(Event event) {
    latestNs = Math.max(latestNs, event.latestNs());
    totals.accept(event);
  }

  /** Takes an event for the findings and the causes of idle time alone. */
  public void diagnose(Event event) {
    chronology.accept(event);
    // Totals of calls have no times, so only this tells the summary when the run began.
    if (event instanceof Call call) {
      totals.on(call);
    }
  }

  @Override
  public void end(boolean complete) {
    totals.endPart();
    analysis.partEnded(this, complete);
  }

  /** Goes on with a part, if that is the next of this recording. */
  boolean resume(ProcessInfo next) {
    boolean follows =
        next.key() == totals.process.key()
            && next.part() == totals.process.lastPart() + 1
            && next.folded() == null;
    totals.process = follows ? next : totals.process;
    return follows;
  }

  /** Whether its next part can still come. Parts are read by host, and there in order of start. */
  boolean mayGoOnAfter(ProcessInfo other, long otherShiftNs) {
    return other.key() != totals.process.key()
        && other.host().equals(totals.process.host())
        && other.startNs() + otherShiftNs < latestNs + totals.shiftNs;
  }

  void finish() {
    chronology.drain();
    levelsBefore.values().forEach(totals::accept);
    heldBefore.values().forEach(totals::accept);
    List<Device> holding = totals.table.peaks().stream().map(MemoryLevel::device).toList();
    if (totals.table.holdings().all().isEmpty()
        && chronology.tellMemory(holding.size() == 1 ? holding.get(0) : null, totals)) {
      totals.memoryRules = totals.rules;
    }
    totals.finish();
  }

  private void hold(Holding held, @Nullable Event inside) {
    chronology.leaveMemory();
    if (clipper != null && clipper.isBefore(held.timeNs())) {
      heldBefore.put(held.holder(), held.withPeak(held.live().bytes(), held.timeNs()));
    } else if (inside != null) {
      Stream.of(heldBefore.remove(held.holder()), inside)
          .filter(Objects::nonNull)
          .forEach(this::count);
    }
  }

  /** The first readings in the window lag, and so hold some of the work before it. */
  private EventVisitor noteEarlierWork(Clipper window) {
    return new EventVisitor() {
      @Override
      public void on(Call call) {
        for (Operation each : call.operations()) {
          if (window.isBefore(each.startNs())) {
            totals.addEarlier(each.queue().device(), Stretch.solid(each.startNs(), each.endNs()));
          }
        }
      }

      @Override
      public void on(DeviceBusy busy) {
        busy.stretches().stream()
            .filter(each -> window.isBefore(each.endNs()))
            .forEach(each -> totals.addEarlier(busy.device(), each));
      }
    };
  }
}
