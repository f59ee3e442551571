package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Api;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes records from the program's threads through the back ends into the {@link RecordSink}. A
 * thread of its own does that, with no I/O and no analysis. Where it falls behind, the thread that
 * posts does one step of the work.
 */
@SuppressWarnings("EnumOrdinal") // As an index.
public final class Recorder {
  private static final String HELD_UP = "a driver held the agent up";
  private static final int RINGS = 8;
  private static final int BATCH = 512;
  private static final int MAX_EVENTS = 8192;

  private static final long BUSY_PAUSE_NS = 10_000_000;
  private static final long IDLE_PAUSE_NS = 50_000_000;
  private static final long HURRIED_PAUSE_NS = 1_000_000;
  private static final long TURN_PAUSE_NS = 50_000;
  private static final long DEVICE_WAIT_NS = 900_000_000;

  /** A step takes milliseconds. Whoever has the lock for this long is stuck in a driver. */
  private static final long STUCK_NS = 2_000_000_000;

  public final Budget budget;
  public final Symbols symbols;
  public final Faults faults;
  public final Losses losses;
  public final RecordSink sink;
  public final Timeline timeline;
  public final Feeders feeders = new Feeders();

  /** Everything, as totals. */
  public final Feed summary;

  private final ReentrantLock lock = new ReentrantLock(true);
  private final RecordRing[] rings = new RecordRing[RINGS];
  private final AtomicReferenceArray<@Nullable DeviceTimer> backends =
      new AtomicReferenceArray<>(Api.values().length);
  private final Queue<Event> events = new ArrayBlockingQueue<>(MAX_EVENTS);
  private long gapsHeeded;
  private final RecordRing.Reader router = this::route;
  private Consumer<RecordSink> missedCalls = unused -> {};

  private final FlatRecord record = new FlatRecord();
  private @Nullable Thread thread;
  private volatile @Nullable Stop stop;
  private volatile boolean stuck;

  private volatile boolean ended;
  private boolean closed;
  private final LongPredicate settled = this::isSettled;
  private @Nullable Throwable heeded;

  /** When the recording was asked to end, and whether that is because the JVM exits. */
  public record Stop(long timeNs, boolean exiting) {}

  public Recorder(Budget budget, SiteRules rules, boolean keepsTimeline, Log log) {
    this.budget = budget;
    faults = new Faults(log);
    Arrays.setAll(rings, i -> new RecordRing(budget.bytesFor(Budget.Share.RINGS) / RINGS));
    RecordPool pool = new RecordPool(budget);
    symbols = new Symbols(budget, rules);
    summary = new Feed(lock, symbols, faults, budget.bytesFor(Budget.Share.SUMMARY_FEED), false);
    timeline =
        new Timeline(
            lock,
            symbols,
            pool,
            new Feed(lock, symbols, faults, budget.bytesFor(Budget.Share.TRACE_FEED), true),
            keepsTimeline);
    Instances instances = new Instances(budget);
    losses = new Losses(budget, symbols, instances);
    sink =
        new RecordSink(
            symbols,
            faults,
            pool,
            timeline,
            summary,
            feeders,
            instances,
            losses,
            RINGS * rings[0].capacity + BATCH);
  }

  /**
   * Starts its thread.
   *
   * @param door books the calls that it could not record, whenever it is asked
   * @param lastReadings runs at a stop once the back ends are closed, and may still offer events
   */
  public void start(Consumer<RecordSink> door, Consumer<Stop> lastReadings) {
    missedCalls = door;
    thread = OwnThreads.create("gpuagent-totals", () -> run(lastReadings));
    thread.start();
  }

  public void add(Api api, DeviceTimer backend) {
    backends.set(api.ordinal(), backend);
  }

  /** From any thread that does not hold the lock. The record is the caller's again afterwards. */
  public void post(FlatRecord posted) {
    Thread poster = Thread.currentThread();
    long id = Feeders.idOf(poster);
    if (posted.thread == id) {
      feeders.note(id, poster);
    }
    RecordRing ring = rings[(int) (id % RINGS)];
    int waiting = ring.offer(posted);
    while (waiting == RecordRing.FULL && lendHand()) {
      waiting = ring.offer(posted);
    }
    if (waiting < 0) {
      turnAway(posted, waiting == RecordRing.FULL);
    } else if (waiting == ring.capacity / 4) {
      LockSupport.unpark(thread);
    }
  }

  /** Takes a reading, a pause or a sample, from any thread. */
  public void offer(Event event) {
    if (!events.offer(event) && !(event instanceof StackSample)) {
      losses.add(Loss.Kind.UNRECORDED, HELD_UP, 1);
    }
  }

  /** Does one step of the totals thread's work, after any that is under way. False if it cannot. */
  public boolean lendHand() {
    if (faults.hasStopped() || lock.isHeldByCurrentThread()) {
      return false;
    }
    boolean held = false;
    try {
      Faults.requireStack();
      held = awaitLock(stuck ? 0 : STUCK_NS);
      if (held) {
        step(false);
      }
      return held && !closed;
    } catch (RuntimeException | Error fault) {
      faults.costly = held ? fault : faults.costly;
      return false;
    } finally {
      if (held) {
        lock.unlock();
      }
    }
  }

  public void start(Stopwatch stopwatch) {
    if (awaitLock(STUCK_NS)) {
      try {
        sink.start(stopwatch);
      } finally {
        lock.unlock();
      }
    } else {
      stopwatch.spoil();
    }
  }

  /** Waits until all that a stopped stopwatch should count is booked. False if time ran out. */
  public boolean settle(Stopwatch stopwatch, long deadlineNs) {
    boolean settled = false;
    for (boolean over = false; !over && awaitLock(deadlineNs - System.nanoTime()); ) {
      try {
        settled = !closed && hurry(stopwatch.stopNs());
        over = settled || closed || faults.hasStopped() || System.nanoTime() - deadlineNs > 0;
        if (over) {
          sink.stop(stopwatch);
        }
      } finally {
        lock.unlock();
      }
      LockSupport.parkNanos(over ? 0 : HURRIED_PAUSE_NS);
    }
    return settled;
  }

  /** Asks it to end, and returns at once. The readers of the feeds wake when it has. */
  public void stop(boolean exiting) {
    if (stop == null) {
      stop = new Stop(System.nanoTime(), exiting);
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
        sink.announced
            + losses.expected()
            + Arrays.stream(rings).mapToLong(RecordRing::operations).sum()
            - accounted;
    Loss fault = new Loss(System.nanoTime(), Loss.Kind.FAULT, reason, 1);
    return lost > 0
        ? List.of(fault, new Loss(fault.timeNs(), Loss.Kind.DROPPED, Faults.LOST, lost))
        : List.of(fault);
  }

  private void run(Consumer<Stop> lastReadings) {
    try {
      persist(
          () -> {
            OwnThreads.pause(stop == null ? locked(this::stepAndPause) : 0);
            return stop == null;
          });
      stop = stop == null ? new Stop(System.nanoTime(), false) : stop;
      finish(requireNonNull(stop), lastReadings);
    } finally {
      ended = true;
      summary.wake();
      timeline.rest.wake();
    }
  }

  private void persist(BooleanSupplier step) {
    faults.persist("recording stopped", true, step);
  }

  private long stepAndPause() {
    long before = sink.operations();
    if (step(false)) {
      return 0;
    }
    return sink.operations() > before || anyBackend(DeviceTimer::isBusy)
        ? BUSY_PAUSE_NS
        : IDLE_PAUSE_NS;
  }

  private void finish(Stop request, Consumer<Stop> lastReadings) {
    persist(
        () -> {
          boolean settled = locked(() -> hurry(request.timeNs));
          OwnThreads.pause(settled ? 0 : HURRIED_PAUSE_NS);
          return !settled && System.nanoTime() - request.timeNs < DEVICE_WAIT_NS;
        });
    persist(() -> locked(() -> close(request)));
    persist(
        () -> {
          lastReadings.accept(request);
          return false;
        });
    persist(() -> !locked(this::takeEvents));
  }

  private boolean close(Stop request) {
    Arrays.stream(rings).forEach(RecordRing::close);
    hurry(request.timeNs);
    closed = true;
    anyBackend(
        backend -> {
          backend.close(request.exiting);
          return false;
        });
    sink.instances.close(sink);
    return false;
  }

  /** Takes in all that was posted so far, and tells whether the work before that time is booked. */
  private boolean hurry(long timeNs) {
    int steps = stepsToDrain() + 1;
    while (steps > 0 && step(true)) {
      steps--;
    }
    return isSettled(timeNs);
  }

  private int stepsToDrain() {
    return Arrays.stream(rings).mapToInt(RecordRing::size).max().orElse(0) / BATCH + 1;
  }

  private boolean isSettled(long timeNs) {
    return !anyBackend(backend -> !backend.isSettled(timeNs));
  }

  /** A bounded share of the work. Tells whether more is waiting. */
  private boolean step(boolean hurry) {
    stuck = false;
    if (closed) {
      return false;
    }
    boolean more = false;
    timeline.tick();
    if (sink.instances.wantsMark()) {
      sink.instances.mark(System.nanoTime(), stepsToDrain());
    }
    for (RecordRing ring : rings) {
      if (ring.size() > 0) {
        ring.drain(BATCH, router);
        more |= ring.size() >= (hurry ? 1 : BATCH / 4);
      }
    }
    for (int api = 0; api < backends.length(); api++) {
      DeviceTimer backend = backends.get(api);
      more |= backend != null && backend.poll(hurry);
    }
    takeEvents();
    sink.instances.stepDone(settled, sink);
    return more;
  }

  private void route(Records records, int from, int to) {
    DeviceTimer backend = backendOf(records.get(from, record));
    if (backend != null) {
      backend.accept(records, from, to);
    } else if (record.untimedBecause == 0) {
      sink.add(records, from, to);
    } else {
      for (int i = from; i < to; i++) {
        sink.addUntimed(records.get(i, record), symbols.names.get(record.untimedBecause));
      }
    }
  }

  private boolean takeEvents() {
    for (Event event; (event = events.poll()) != null; ) {
      sink.add(event);
    }
    timeline.samples.decide(summary.busyByDevice, closed);
    missedCalls.accept(sink);
    Throwable latest = faults.costly;
    long gaps = losses.gaps();
    if (!Objects.equals(latest, heeded) || gaps != gapsHeeded) {
      gapsHeeded = gaps;
      sink.spoilStopwatches();
      heeded = latest;
    }
    for (Loss loss; (loss = losses.next()) != null; ) {
      sink.add(loss);
    }
    return true;
  }

  /** A call that ends after the recording is no loss. */
  private void turnAway(FlatRecord posted, boolean isLoss) {
    if (isLoss) {
      losses.add(posted.isOperation() ? Loss.Kind.DROPPED : Loss.Kind.UNRECORDED, HELD_UP, 1);
    }
    posted.counted = true;
    DeviceTimer backend = backendOf(posted);
    if (backend != null) {
      backend.abandon(posted);
    }
  }

  private @Nullable DeviceTimer backendOf(FlatRecord of) {
    return of.awaitsWork ? backends.get(of.api.ordinal()) : null;
  }

  private boolean anyBackend(Predicate<DeviceTimer> test) {
    for (int api = 0; api < backends.length(); api++) {
      DeviceTimer backend = backends.get(api);
      if (backend != null && test.test(backend)) {
        return true;
      }
    }
    return false;
  }

  /** For the program's threads, whose interrupts are not ours to take. */
  private boolean awaitLock(long patienceNs) {
    for (long startNs = System.nanoTime(); !lock.tryLock(); LockSupport.parkNanos(TURN_PAUSE_NS)) {
      if (System.nanoTime() - startNs >= patienceNs) {
        stuck = true;
        return false;
      }
    }
    return true;
  }

  private <T> T locked(Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }
}
