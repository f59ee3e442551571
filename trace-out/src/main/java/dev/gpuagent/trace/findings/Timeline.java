package dev.gpuagent.trace.findings;

import dev.gpuagent.trace.findings.Moment.Pause;
import dev.gpuagent.trace.findings.Moment.Reading;
import dev.gpuagent.trace.findings.Moment.Run;
import dev.gpuagent.trace.findings.Moment.Step;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.Quantity;
import dev.gpuagent.trace.model.SensorSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts one process's events in order of time, within a bounded window, for the rules that need it.
 */
public final class Timeline {
  private final Diagnosis diagnosis;
  private final IdleGaps gaps;
  private final Habits habits = new Habits();
  private final Map<Integer, Throttling> throttling = new HashMap<>();
  private final ArrayList<Moment> waiting = new ArrayList<>();

  Timeline(Diagnosis diagnosis, IdleLedger idle) {
    this.diagnosis = diagnosis;
    this.gaps = new IdleGaps(idle);
  }

  public void add(Call call, @Nullable String site) {
    CallStats stats = diagnosis.stats(new CallStats.Key(site, call.name(), call.kind()));
    stats.add(call);
    String handleName = call.kind() == CallKind.COMPILE ? Attribute.SOURCE_HASH : Attribute.ADDRESS;
    Step step =
        new Step(
            call.startNs(),
            call.endNs(),
            stats,
            call.caller().thread().id(),
            number(call, handleName),
            number(call, Attribute.BYTES));
    if (!call.sequel()) {
      hold(step);
    }
    for (Operation operation : call.operations()) {
      hold(new Run(operation.startNs(), operation.endNs(), operation.queue().device().id(), step));
    }
  }

  public void addUnattributed(Operation operation) {
    hold(new Run(operation.startNs(), operation.endNs(), operation.queue().device().id(), null));
  }

  public void add(GcPause pause) {
    hold(new Pause(pause.startNs(), pause.endNs()));
  }

  public void add(SensorSample sample) {
    if (sample.quantity() == Quantity.THROTTLE_REASONS
        || sample.quantity() == Quantity.CORE_CLOCK) {
      hold(new Reading(sample.timeNs(), sample.device().id(), sample.quantity(), sample.value()));
    }
  }

  /** Deals with everything that is waiting. More events may follow. */
  public void drain() {
    if (!waiting.isEmpty()) {
      release(waiting.size());
      waiting.trimToSize();
      diagnosis.holdingTimelines--;
    }
  }

  private void hold(Moment moment) {
    if (waiting.isEmpty()) {
      diagnosis.holdingTimelines++;
    }
    waiting.add(moment);
    if (waiting.size() >= diagnosis.window()) {
      release(waiting.size() / 2);
    }
  }

  private void release(int count) {
    waiting.sort(Comparator.comparingLong(Moment::startNs));
    List<Moment> oldest = waiting.subList(0, count);
    for (Moment moment : oldest) {
      if (moment instanceof Step step) {
        gaps.add(step);
        habits.add(step);
      } else if (moment instanceof Run run) {
        gaps.add(run);
        throttling(run.device()).add(run);
      } else if (moment instanceof Pause pause) {
        gaps.add(pause);
      } else if (moment instanceof Reading reading) {
        throttling(reading.device()).add(reading);
      }
    }
    oldest.clear();
  }

  private Throttling throttling(int device) {
    return throttling.computeIfAbsent(device, id -> new Throttling());
  }

  private static long number(Call call, String name) {
    Attribute attribute = Attribute.find(call.attributes(), name);
    return attribute == null ? 0 : attribute.number();
  }
}
