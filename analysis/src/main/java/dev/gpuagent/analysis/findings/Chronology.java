package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.findings.Moment.Pause;
import dev.gpuagent.analysis.findings.Moment.Reading;
import dev.gpuagent.analysis.findings.Moment.Run;
import dev.gpuagent.analysis.findings.Moment.Step;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimelineGap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * Puts one process's events in order of time, within a bounded window, for the rules that need it.
 */
public final class Chronology {
  private static final Comparator<Moment> BY_START =
      (one, other) -> Long.compare(one.startNs(), other.startNs());

  private static final int MAX_PLACES = 8192;

  private final Diagnosis diagnosis;
  private final IdleGaps gaps;
  private final Habits habits;
  private final SiteRules rules;
  private final Map<CallPath, Place> places = new HashMap<>();
  private final Map<Integer, Throttling> throttling = new HashMap<>();
  // Calls come nearly in order, and so does the rest. Kept apart, they sort in almost no time.
  private final ArrayList<Moment> steps = new ArrayList<>();
  private final ArrayList<Moment> others = new ArrayList<>();

  Chronology(Diagnosis diagnosis, IdleGaps gaps, Habits habits, SiteRules rules) {
    this.diagnosis = diagnosis;
    this.gaps = gaps;
    this.habits = habits;
    this.rules = rules;
  }

  public void add(Call call) {
    CallStats stats =
        diagnosis.stats(new CallStats.Key(placeOf(call.caller().path()), call.name(), call.kind()));
    stats.add(call);
    Step step = new Step(call, stats);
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

  public void add(TimelineGap omission) {
    hold(new Moment.Hole(omission.startNs(), omission.endNs()));
  }

  public void add(StackSample sample) {
    Pieces.Sight sight = new Pieces.Sight(sample.state(), sample.path(), placeOf(sample.path()));
    hold(
        new Moment.Sample(
            sample.timeNs(), sample.thread().id(), Math.max(1, sample.weightNs()), sight));
  }

  public void add(GcPause pause) {
    hold(new Pause(pause.startNs(), pause.endNs()));
  }

  /** Whether it has a use for a pause or a reading. */
  public static boolean needs(Event event) {
    return event instanceof GcPause
        || (event instanceof SensorSample sample
            && (sample.quantity() == Quantity.THROTTLE_REASONS
                || sample.quantity() == Quantity.MAX_CORE_CLOCK
                || sample.quantity() == Quantity.CORE_CLOCK));
  }

  public void add(SensorSample sample) {
    if (needs(sample)) {
      hold(new Reading(sample.timeNs(), sample.device().id(), sample.quantity(), sample.value()));
    }
  }

  /** Deals with everything that is waiting. More events may follow. */
  public void drain() {
    if (waiting() > 0) {
      release(waiting());
      steps.trimToSize();
      others.trimToSize();
      places.clear();
      diagnosis.holding--;
    }
  }

  private void hold(Moment moment) {
    if (waiting() == 0) {
      diagnosis.holding++;
    }
    (moment instanceof Step ? steps : others).add(moment);
    if (waiting() >= diagnosis.window()) {
      release(waiting() / 2);
    }
  }

  private int waiting() {
    return steps.size() + others.size();
  }

  private void release(int count) {
    steps.sort(BY_START);
    others.sort(BY_START);
    int step = 0;
    int other = 0;
    while (step + other < count) {
      boolean stepFirst =
          other == others.size()
              || (step < steps.size() && steps.get(step).startNs() <= others.get(other).startNs());
      pass(stepFirst ? steps.get(step++) : others.get(other++));
    }
    steps.subList(0, step).clear();
    others.subList(0, other).clear();
  }

  private void pass(Moment moment) {
    if (moment instanceof Step step) {
      gaps.add(step);
      habits.add(step);
    } else if (moment instanceof Run run) {
      diagnosis.operations++;
      gaps.add(run);
      throttling(run.device()).add(run);
    } else if (moment instanceof Moment.Hole hole) {
      gaps.add(hole);
      habits.add(hole);
    } else if (moment instanceof Moment.Sample sample) {
      gaps.add(sample);
    } else if (moment instanceof Pause pause) {
      gaps.add(pause);
    } else if (moment instanceof Reading reading) {
      throttling(reading.device()).add(reading);
    }
  }

  private Throttling throttling(int device) {
    return throttling.computeIfAbsent(device, id -> new Throttling());
  }

  private Place placeOf(CallPath path) {
    if (places.size() >= MAX_PLACES) {
      places.clear();
    }
    return places.computeIfAbsent(path, unknown -> Place.of(path, rules));
  }
}
