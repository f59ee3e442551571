package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one process's events in order of time, within a bounded window, for the rules that need it.
 */
public final class Chronology implements EventVisitor {
  private static final Comparator<Moment> BY_START = Comparator.comparingLong(Moment::startNs);
  private static final Set<Quantity> CLOCKS =
      Set.of(Quantity.THROTTLE_REASONS, Quantity.MAX_CORE_CLOCK, Quantity.CORE_CLOCK);

  private final Habits habits;
  private final Diagnosis diagnosis;
  private final IdleGaps gaps;
  private final SiteRules rules;
  private final int number;
  private final Map<CallPath, Place> places = new HashMap<>();

  /** The function that each stack has called, or "" for several. */
  private final Map<CallPath, String> functions = new HashMap<>();

  private final Map<Integer, Throttling> throttling = new HashMap<>();
  private final Map<Device, Underuse.Hardware> hardware = new HashMap<>();

  // Calls come nearly in order, and so does the rest. Kept apart, they sort in almost no time.
  private final ArrayList<Moment> calls = new ArrayList<>();
  private final ArrayList<Moment> others = new ArrayList<>();

  /** What to do when the turn of that time has come. */
  private record Moment(long startNs, Runnable turn) {}

  Chronology(Diagnosis diagnosis, IdleGaps gaps, SiteRules rules, int number) {
    this.number = number;
    this.diagnosis = diagnosis;
    this.gaps = gaps;
    this.rules = rules;
    habits = new Habits(rules, diagnosis.limits);
  }

  /** Whether it has a use for a pause or a reading. */
  public static boolean needs(Event event) {
    return event instanceof GcPause
        || (event instanceof SensorSample sample && CLOCKS.contains(sample.quantity()));
  }

  @Override
  public void on(Call call) {
    Step step = new Step(call, diagnosis.stats(placeOf(call.caller().path()), call));
    step.isOneOfSeveral = makesSeveralCalls(step.path, call.name());
    step.stats.add(call, device -> hardware.computeIfAbsent(device, Underuse.Hardware::of));
    step.stats.processes.set(number);
    if (!call.sequel()) {
      hold(
          calls,
          step.startNs,
          () -> {
            gaps.add(step);
            habits.add(step);
          });
    }
    call.operations().forEach(operation -> add(operation, step));
  }

  @Override
  public void on(UnattributedWork work) {
    add(work.operation(), null);
  }

  @Override
  public void on(TimelineGap gap) {
    hold(
        others,
        gap.startNs(),
        () -> {
          gaps.unseenUntil(gap.endNs());
          habits.unseenUntil(gap.endNs());
        });
  }

  @Override
  public void on(StackSample sample) {
    Pieces.Sight sight = new Pieces.Sight(sample.state(), sample.path(), placeOf(sample.path()));
    IdleGaps.Sample kept =
        new IdleGaps.Sample(sample.timeNs(), Math.max(1, sample.weightNs()), sight);
    long thread = sample.thread().id();
    hold(others, sample.timeNs(), () -> gaps.add(thread, kept));
  }

  @Override
  public void on(GcPause pause) {
    hold(others, pause.startNs(), () -> gaps.add(pause));
  }

  @Override
  public void on(SensorSample sample) {
    if (CLOCKS.contains(sample.quantity())) {
      hold(others, sample.timeNs(), () -> throttling(sample.device().id()).add(sample));
    }
  }

  /** Deals with everything that is waiting. More events may follow. */
  public void drain() {
    if (waiting() > 0) {
      release(waiting());
      calls.trimToSize();
      others.trimToSize();
      places.clear();
      functions.clear();
      diagnosis.holding--;
    }
    throttling.values().forEach(device -> device.settle(Long.MAX_VALUE));
  }

  /** From now on it leaves memory to the trace's own {@link Holding}s. */
  public void leaveMemory() {
    habits.memory = null;
  }

  /** Follows {@link #drain}. Tells whether it has worked the memory out itself. */
  public boolean tellMemory(@Nullable Device onlyDevice, EventSink sink) {
    TimelineMemory memory = habits.memory;
    if (memory != null) {
      memory.tell(onlyDevice, sink);
    }
    return memory != null;
  }

  /** When each of its devices was in use, since the start of the first recording. */
  Stream<Window> spans() {
    return gaps.spans();
  }

  /** Only its times wait, as an operation is several times their size. */
  private void add(Operation operation, @Nullable Step launch) {
    long startNs = operation.startNs();
    long endNs = operation.endNs();
    int device = operation.queue().device().id();
    hold(
        others,
        startNs,
        () -> {
          diagnosis.operations++;
          gaps.add(new IdleGaps.Run(startNs, endNs, launch), device);
          if (launch != null) {
            throttling(device).add(launch.stats, startNs, endNs);
          }
        });
  }

  private void hold(List<Moment> line, long startNs, Runnable turn) {
    if (waiting() == 0) {
      diagnosis.holding++;
    }
    line.add(new Moment(startNs, turn));
    if (waiting() >= diagnosis.window()) {
      release(waiting() / 2);
    }
  }

  private int waiting() {
    return calls.size() + others.size();
  }

  private void release(int count) {
    calls.sort(BY_START);
    others.sort(BY_START);
    int call = 0;
    int other = 0;
    while (call + other < count) {
      boolean callFirst =
          other == others.size()
              || (call < calls.size() && calls.get(call).startNs <= others.get(other).startNs);
      (callFirst ? calls.get(call++) : others.get(other++)).turn.run();
    }
    calls.subList(0, call).clear();
    others.subList(0, other).clear();
  }

  private Throttling throttling(int device) {
    return throttling.computeIfAbsent(device, id -> new Throttling());
  }

  /** In Java each function has a stack of its own. Only native code calls several from one. */
  private boolean makesSeveralCalls(CallPath path, String function) {
    if (functions.size() >= diagnosis.limits.stacks()) {
      functions.clear();
    }
    return !path.frames().isEmpty()
        && !path.isFolded()
        && functions
            .merge(path, function, (first, next) -> first.equals(next) ? first : "")
            .isEmpty();
  }

  private Place placeOf(CallPath path) {
    if (places.size() >= diagnosis.limits.stacks()) {
      places.clear();
    }
    return places.computeIfAbsent(path, unknown -> Place.of(path, rules));
  }
}
