package dev.gpuagent.agent.live;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.live.LiveTotals;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import java.util.List;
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

  private final SiteRules rules;
  private final Log log;
  private final FlightDetector flight;
  private volatile Snapshot latest = Snapshot.EMPTY;
  private volatile long watchedUntilNs = System.nanoTime();

  private volatile boolean alwaysWatched;

  // For the summary's thread alone.
  private @Nullable LiveTotals totals;
  private long publishedNs = System.nanoTime() - PERIOD_NS;
  private long fitDueNs = System.nanoTime();
  private long faults;
  private int strikes;

  public LiveFigures(SiteRules rules, Log log) {
    this.rules = rules;
    this.log = log;
    flight = new FlightDetector(this::watch, log);
  }

  /** For any thread. Energy is guessed only while someone asks. */
  public Snapshot watch() {
    watchedUntilNs = System.nanoTime() + WATCH_NS;
    return latest;
  }

  /** For a reader that may come seldom. */
  void watchAlways() {
    alwaysWatched = true;
  }

  public void add(Event event) {
    try {
      totals().add(event, System.nanoTime());
    } catch (RuntimeException | Error fault) {
      faults++;
    }
  }

  /** Follows each lot of events. */
  public void publish(Analysis analysis, boolean last) {
    long nowNs = System.nanoTime();
    try {
      if (last || nowNs - publishedNs >= PERIOD_NS) {
        if (!last) {
          flight.check();
        }
        LiveTotals all = totals();
        if (!last && all.watched && nowNs - fitDueNs >= 0) {
          fitDueNs = nowNs + MIN_FIT_PERIOD_NS;
          if (all.guessEnergy(analysis, nowNs)) {
            long restNs = REST_PER_FIT * (System.nanoTime() - nowNs);
            fitDueNs = nowNs + Math.max(MIN_FIT_PERIOD_NS, Math.min(MAX_FIT_PERIOD_NS, restNs));
          }
        }
        take(all, nowNs);
        all.watched = isWatched();
        strikes = 0;
      }
    } catch (RuntimeException | Error fault) {
      faults++;
      if (!Faults.isPassing(fault) && ++strikes == STRIKES) {
        log.warn("the live figures stand still, because " + Faults.describe(fault));
      }
    }
    if (last) {
      counted.open();
    }
  }

  /** Takes the finished analysis. */
  public void settle(List<EnergyCharge> charges, Profile profile) {
    try {
      totals().settleEnergy(charges, profile.devices());
      take(totals(), System.nanoTime());
    } catch (RuntimeException | Error fault) {
      faults++;
    }
  }

  public void end() {
    counted.open();
    ended.open();
    flight.close();
  }

  private void take(LiveTotals all, long nowNs) {
    if (faults > 0) {
      all.add(new Loss(nowNs, Loss.Kind.FAULT, Faults.LOST, faults), nowNs);
      faults = 0;
    }
    latest = all.snapshot(nowNs);
    publishedNs = nowNs;
  }

  private boolean isWatched() {
    return alwaysWatched || watchedUntilNs - System.nanoTime() > 0;
  }

  private LiveTotals totals() {
    if (totals == null) {
      totals = new LiveTotals(rules);
      totals.watched = isWatched();
    }
    return totals;
  }
}
