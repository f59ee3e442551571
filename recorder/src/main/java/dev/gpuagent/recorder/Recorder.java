package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes records from the program's threads through the timers into the {@link RecordSink}. A thread
 * of its own does that, with no I/O and no analysis. Where it falls behind, the thread that posts
 * does a share of the work, so no record is ever turned away.
 */
public final class Recorder {
  private static final int RINGS = 8;

  /** A crowd must leave no more finished work than the exit has time to add up. */
  private static final int UNPOLLED_CALLS = 2048;

  /** For the readers, when a fault and no request has ended the recording. */
  private static final long FAULT_STOP_NS = 20_000_000_000L;

  private static final long HURRIED_PAUSE_NS = 1_000_000;
  private static final long DEVICE_WAIT_NS = 900_000_000;

  public final Budget budget;
  public final Symbols symbols;
  public final Faults faults;
  public final Losses losses;
  public final RecordSink sink;
  public final Timeline timeline;
  public final Feeders feeders;
  public final HeldMemory memory;

  /** Everything, as totals. */
  public final Feed summary;

  public final PollInterval interval = new PollInterval(this::hasPosts);

  private final RecordRing[] rings = new RecordRing[RINGS];
  private final Map<Integer, DeviceTimer> timers = new ConcurrentHashMap<>();
  private final AtomicLong steps = new AtomicLong();
  private final Turn turn;
  private final RecordRing.Reader router = this::route;
  private final FlatRecord routed = new FlatRecord();
  private Runnable eachStep = () -> {};
  private @Nullable Thread thread;
  private volatile long postedUntilNs = Long.MAX_VALUE;
  private volatile long drainedNs = Long.MIN_VALUE;
  private volatile @Nullable Stop stop;
  private volatile boolean closed;
  private volatile boolean ended;

  /** When the recording was asked to end, whether the JVM exits, and how long all may take. */
  public record Stop(long timeNs, boolean exiting, long allowedNs) {
    /** When that share of the time is up. */
    public long afterNs(double share) {
      return timeNs + (long) (share * allowedNs);
    }
  }

  public Recorder(Budget budget, SiteRules rules, boolean keepsTimeline, Log log) {
    this.budget = budget;
    faults = new Faults(log);
    Arrays.setAll(rings, i -> new RecordRing(budget.bytesFor(Budget.Share.RINGS) / RINGS));
    Lock lock = new ReentrantLock();
    RecordPool pool = new RecordPool(budget, budget.bytesFor(Budget.Share.RECORDS));
    symbols = new Symbols(budget, rules);
    summary = new Feed(lock, symbols, faults, budget.bytesFor(Budget.Share.SUMMARY_FEED), false);
    timeline =
        new Timeline(
            lock,
            symbols,
            pool,
            new Feed(lock, symbols, faults, budget.bytesFor(Budget.Share.TRACE_FEED), true),
            keepsTimeline);
    sink = new RecordSink(lock, symbols, faults, budget, pool, timeline, summary);
    losses = sink.losses;
    feeders = sink.feeders;
    memory = new HeldMemory(sink, budget, this::launches);
    turn = new Turn(() -> steps.get() + sink.operations());
  }

  /**
   * Starts its thread.
   *
   * @param missedCalls reports the losses that could only be counted where they happened
   * @param lastReadings runs at a stop once the timers are closed, and may still offer events
   */
  public void start(Runnable missedCalls, Consumer<Stop> lastReadings) {
    eachStep = missedCalls;
    thread = OwnThreads.create("gpuagent-totals", () -> run(lastReadings));
    thread.start();
  }

  /** It takes the place of any that the API has, which gets no more calls once this returns. */
  public void add(int api, DeviceTimer timer) {
    sink.locked(() -> timers.put(api, timer));
  }

  /** From any thread. The record is the caller's again afterwards. */
  public void post(FlatRecord posted) {
    Thread poster = Thread.currentThread();
    long id = Feeders.idOf(poster);
    if (posted.thread == id) {
      feeders.note(id, poster);
    }
    RecordRing ring = rings[(int) (id % RINGS)];
    int waiting;
    while ((waiting = ring.offer(posted)) == RecordRing.FULL) {
      empty(ring);
    }
    if (waiting == ring.capacity / 2 || (waiting == 1 && interval.isResting)) {
      LockSupport.unpark(thread);
    } else if (waiting == RecordRing.CLOSED) {
      // A call that ends after the recording is no loss.
      posted.counted = true;
      if (posted.awaitsWork) {
        requireNonNull(timers.get(posted.api)).abandon(posted);
      }
    }
  }

  /** For native interception, which posts late: all calls that ended before this time are in. */
  public void postedUntil(long timeNs) {
    postedUntilNs = timeNs;
  }

  /** Takes a reading or a pause, from any thread. */
  public void offer(Event event) {
    sink.add(event);
  }

  public void offer(StackSample sample) {
    sink.locked(() -> timeline.samples.add(sample));
  }

  /** Whether a call that is posted now can wait for its work. It makes room if it can. */
  public boolean hasRoom() {
    for (boolean isShort = false; sink.room() <= RINGS * rings[0].capacity && !fitsWithRings(); ) {
      long before = sink.released;
      if (isShort || !lendHand()) {
        return false;
      }
      isShort = sink.released - before < rings[0].capacity;
    }
    return true;
  }

  /** Sees to it that a step of the totals thread's work is done. False if that is not possible. */
  public boolean lendHand() {
    return lendHand(true);
  }

  /**
   * Has the timers hurry until a condition holds, which is tested in their turn. False if the time
   * or the recording ran out.
   */
  public boolean hurryUntil(BooleanSupplier condition, long deadlineNs) {
    while (!closed && !faults.hasStopped()) {
      if (turn.tryTo(true, () -> hurry(condition) && !closed)) {
        return true;
      } else if (System.nanoTime() - deadlineNs > 0) {
        break;
      }
      LockSupport.parkNanos(HURRIED_PAUSE_NS);
    }
    return false;
  }

  public void start(Stopwatch stopwatch) {
    // What was lost before must not spoil it.
    lendHand(true);
    sink.start(stopwatch);
  }

  /** Waits until a stopped stopwatch has all that it should count. False if time ran out. */
  public boolean settle(Stopwatch stopwatch, long deadlineNs) {
    boolean settled = hurryUntil(() -> isSettled(stopwatch.stopNs()), deadlineNs);
    sink.stop(stopwatch);
    return settled;
  }

  /** Asks it to end, and returns at once. The readers of the feeds wake when it has. */
  public void stop(boolean exiting, long allowedNs) {
    if (stop == null) {
      stop = new Stop(System.nanoTime(), exiting, allowedNs);
    }
    LockSupport.unpark(thread);
  }

  /** Null until the feeds hold all that they ever will. */
  public @Nullable Stop ending() {
    return ended ? stop : null;
  }

  /**
   * What a reader must add at the end: why the recording is not complete, and the operations that
   * this cost. Empty if it is complete.
   *
   * @param accounted the operations that the reader was told of, timed or not
   */
  public List<Loss> faultLosses(@Nullable String reason, long accounted) {
    if (reason == null) {
      return List.of();
    }
    long lost =
        losses.expected()
            + Arrays.stream(rings).mapToLong(RecordRing::operations).sum()
            - accounted;
    Loss fault = new Loss(System.nanoTime(), Loss.Kind.FAULT, reason, 1);
    return lost > 0
        ? List.of(fault, new Loss(fault.timeNs(), Loss.Kind.DROPPED, Faults.LOST, lost))
        : List.of(fault);
  }

  private void run(Consumer<Stop> lastReadings) {
    try {
      persist(this::stepAndPause);
      Stop request = stop == null ? new Stop(System.nanoTime(), false, FAULT_STOP_NS) : stop;
      stop = request;
      awaitDevices(request, () -> request.timeNs);
      for (RecordRing ring : rings) {
        ring.close();
      }
      // Calls that were under way at the stop may have come since.
      awaitDevices(request, () -> drainedNs);
      persist(() -> turn.take(() -> close(request)));
      persist(
          () -> {
            lastReadings.accept(request);
            return false;
          });
      persist(() -> !turn.take(this::endStep));
    } finally {
      ended = true;
      feeders.end();
      summary.wake();
      timeline.rest.wake();
    }
  }

  private void persist(BooleanSupplier step) {
    faults.persist("recording stopped", true, step);
  }

  private boolean stepAndPause() {
    long before = sink.operations();
    boolean atOnce = turn.take(() -> step(false));
    if (!atOnce && stop == null) {
      boolean busy = sink.operations() > before;
      long longestNs = PollInterval.RESTING_NS;
      for (DeviceTimer timer : timers.values()) {
        busy |= timer.isBusy();
        longestNs = Math.min(longestNs, timer.longestPauseNs());
      }
      interval.endStep(busy);
      interval.pause(sink.operations() - before, longestNs);
    }
    return stop == null;
  }

  private void awaitDevices(Stop request, LongSupplier untilNs) {
    persist(
        () -> {
          hurryUntil(() -> isSettled(untilNs.getAsLong()), request.timeNs + DEVICE_WAIT_NS);
          return false;
        });
  }

  private boolean close(Stop request) {
    hurry(() -> false);
    closed = true;
    timers.values().forEach(timer -> timer.close(request.exiting));
    return false;
  }

  /** Another's poll is worth waiting for only where finished work may have piled up. */
  private void empty(RecordRing ring) {
    Faults.requireStack();
    if (!lendHand(sink.waiting() > UNPOLLED_CALLS) && !drain(ring, false) && !lendHand(true)) {
      drain(ring, true);
    }
  }

  private boolean lendHand(boolean patient) {
    // The step that is under way may have passed the caller's records by, but the next will not.
    long enough = steps.get() + 2;
    try {
      Faults.requireStack();
      return !faults.hasStopped()
          && turn.tryTo(patient, () -> steps.get() >= enough ? !closed : stepForProgram());
    } catch (RuntimeException | Error beforeAnyChange) {
      return false;
    }
  }

  private boolean stepForProgram() {
    try {
      step(false);
      return !closed;
    } catch (RuntimeException | Error fault) {
      faults.costly = fault;
      return false;
    }
  }

  private boolean hasPosts() {
    for (RecordRing ring : rings) {
      if (ring.size() > 0) {
        return true;
      }
    }
    return false;
  }

  private boolean fitsWithRings() {
    int room = sink.room();
    for (RecordRing ring : rings) {
      room -= ring.size();
    }
    return room > 0;
  }

  private boolean hurry(BooleanSupplier condition) {
    for (boolean more = true; more; ) {
      more = step(true);
      if (condition.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  private boolean isSettled(long timeNs) {
    return timers.values().stream().allMatch(timer -> timer.isSettled(timeNs));
  }

  /** A bounded share of the work, in turn. Tells whether more is waiting. */
  private boolean step(boolean hurry) {
    if (closed) {
      return false;
    }
    long untilNs = Math.min(System.nanoTime(), postedUntilNs);
    for (RecordRing ring : rings) {
      // Others may take the room that a poll has made. Only a poll that makes too little proves it
      // short.
      for (boolean isShort = false; !drain(ring, isShort); ) {
        long before = sink.released;
        poll(hurry);
        isShort = sink.released - before < ring.size();
      }
    }
    sink.takenUntilNs = untilNs;
    boolean more = poll(hurry);
    endStep();
    steps.incrementAndGet();
    return more;
  }

  private boolean poll(boolean hurry) {
    boolean more = false;
    for (DeviceTimer timer : timers.values()) {
      more |= timer.poll(hurry);
    }
    return more;
  }

  private boolean endStep() {
    eachStep.run();
    sink.locked(() -> memory.endStep(closed ? Long.MAX_VALUE : memoryUntilNs(), closed));
    sink.endStep(closed);
    return true;
  }

  private long memoryUntilNs() {
    long untilNs = sink.takenUntilNs;
    for (DeviceTimer timer : timers.values()) {
      untilNs = Math.min(untilNs, timer.memoryUntilNs());
    }
    return untilNs;
  }

  private long launches() {
    long launches = 0;
    for (RecordRing ring : rings) {
      launches += ring.launches;
    }
    return launches;
  }

  /** False if it has not, as some calls might find no room. */
  private boolean drain(RecordRing ring, boolean evenIfShort) {
    sink.lock.lock();
    try {
      int count = ring.size();
      boolean may = count == 0 || evenIfShort || count <= sink.room();
      if (may && count > 0) {
        drainedNs = timeline.tick();
        interval.noteActivity();
        ring.drain(count, router);
      }
      return may;
    } finally {
      sink.lock.unlock();
    }
  }

  private void route(Records records, int from, int to) {
    records.get(from, routed);
    if (routed.awaitsWork) {
      requireNonNull(timers.get(routed.api)).accept(records, from, to);
    } else if (routed.untimedBecause == 0) {
      sink.add(records, from, to);
    } else {
      for (int i = from; i < to; i++) {
        sink.addUntimed(records.get(i, routed), symbols.names.get(routed.untimedBecause));
      }
    }
  }
}
