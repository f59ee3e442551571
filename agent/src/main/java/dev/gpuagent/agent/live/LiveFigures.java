package dev.gpuagent.agent.live;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.LiveTotals;
import dev.gpuagent.analysis.RecordingAnalysis;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The latest {@link Snapshot} of a recording. The summary's thread makes them, and a reader never
 * holds it up. A fault in here is counted, and is none of the recording's.
 */
public final class LiveFigures {
  private static final long PERIOD_NS = 900_000_000;

  /** So many faults in a row are a lasting one. */
  private static final int STRIKES = 3;

  private static final long WATCH_NS = 10_000_000_000L;

  // Guessing the energy takes a fiftieth of the time, between these periods.
  private static final int REST_PER_FIT = 50;
  private static final long MIN_FIT_PERIOD_NS = 1_500_000_000;
  private static final long MAX_FIT_PERIOD_NS = 10_000_000_000L;

  /** Done once all but the energy is final. */
  final Latch counted = new Latch();

  /** Done once all is. */
  final Latch ended = new Latch();

  volatile Runnable atCounted = () -> {};

  final Exemplars exemplars = new Exemplars();

  private final Log log;
  private final FlightDetector flight;
  private final Map<SiteRules, View> views = new ConcurrentHashMap<>();
  private volatile Snapshot latest = Snapshot.EMPTY;
  private volatile long watchedUntilNs = System.nanoTime();

  private volatile boolean alwaysWatched;

  // For the summary's thread alone.
  private @Nullable Supplier<LiveTotals> source;
  private @Nullable LiveTotals totals;
  private long publishedNs = System.nanoTime() - PERIOD_NS;
  private long fitDueNs = System.nanoTime();
  private long faults;
  private int strikes;

  /** The figures of one {@code top}. */
  private static final class View {
    volatile Snapshot latest = Snapshot.EMPTY;
    volatile long watchedUntilNs = System.nanoTime() + WATCH_NS;
    @Nullable LiveTotals totals;
  }

  public LiveFigures(Log log) {
    this.log = log;
    flight = new FlightDetector(this::latest, log);
  }

  /** For any thread. Energy is guessed only while someone asks. */
  public Snapshot latest() {
    watchedUntilNs = System.nanoTime() + WATCH_NS;
    return latest;
  }

  /** The same with other call sites and the latest instances, since it was first asked for. */
  public Snapshot latest(SiteRules overrides) {
    View view = views.computeIfAbsent(overrides, unused -> new View());
    view.watchedUntilNs = watchedUntilNs = System.nanoTime() + WATCH_NS;
    return view.latest;
  }

  /** For a reader that may come seldom. */
  void watchAlways() {
    alwaysWatched = true;
  }

  /** Shows this recording from now on. */
  public void begin(Analysis analysis, RecordingAnalysis recording) {
    source = () -> new LiveTotals(analysis, recording);
    recording.observe((key, more) -> guarded(() -> totals().add(key, more)));
  }

  public void add(InstanceTotals more) {
    guarded(() -> totals().add(more));
  }

  /** Follows each lot of events. */
  public void publish(boolean last) {
    long nowNs = System.nanoTime();
    if (last || nowNs - publishedNs >= PERIOD_NS) {
      Throwable fault =
          guarded(
              () -> {
                if (!last) {
                  flight.check();
                  guessEnergy(nowNs);
                }
                take(nowNs);
                strikes = 0;
              });
      if (fault != null && !Faults.isPassing(fault) && ++strikes == STRIKES) {
        log.warn("the live figures stand still, because " + Faults.describe(fault));
      }
    }
    if (last) {
      counted.open();
      atCounted.run();
    }
  }

  /** Follows the end of the analysis, which brings the rest of the energy. */
  public void finish() {
    guarded(() -> take(System.nanoTime()));
  }

  public void end() {
    counted.open();
    ended.open();
    flight.close();
  }

  private void guessEnergy(long nowNs) {
    if ((alwaysWatched || watchedUntilNs - nowNs > 0) && nowNs - fitDueNs >= 0) {
      fitDueNs = nowNs + MIN_FIT_PERIOD_NS;
      if (totals().guessEnergy(nowNs)) {
        long restNs = REST_PER_FIT * (System.nanoTime() - nowNs);
        fitDueNs = nowNs + Math.max(MIN_FIT_PERIOD_NS, Math.min(MAX_FIT_PERIOD_NS, restNs));
      }
    }
  }

  private LiveTotals totals() {
    totals = totals == null ? requireNonNull(source).get() : totals;
    return totals;
  }

  private void take(long nowNs) {
    latest = totals().snapshot(nowNs, faults);
    publishedNs = nowNs;
    views.forEach(
        (rules, view) -> {
          LiveTotals own = view.totals == null ? totals().openView(rules) : view.totals;
          view.totals = own;
          view.latest = own.snapshot(nowNs, faults);
          if (nowNs - view.watchedUntilNs > 0) {
            totals().close(own);
            views.remove(rules);
          }
        });
  }

  private @Nullable Throwable guarded(Runnable action) {
    try {
      action.run();
      return null;
    } catch (RuntimeException | Error fault) {
      faults++;
      return fault;
    }
  }
}
