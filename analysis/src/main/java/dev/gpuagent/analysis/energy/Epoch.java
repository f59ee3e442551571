package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.EnergyStep;
import dev.gpuagent.model.Quantity;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Up to a minute or so of ticks and of the work done meanwhile, as a linear model: a reading is the
 * sum of each term's power times the part of the reading's window that the term lasted. The terms
 * are the columns, then idle, then other processes.
 */
final class Epoch {
  static final long MIN_LAG_NS = -20_000_000;
  static final long MAX_LAG_NS = 260_000_000;

  /** A device that rests for longer drops its clocks, and tells nothing of pauses in work. */
  private static final long NEAR_WORK_NS = 2_000_000_000;

  /** A resting device that draws more than this many times idle is doing someone else's work. */
  static final double FOREIGN_OVER_IDLE = 1.5;

  final Ticks ticks;

  /** See {@link Ticks#windowsNs}. */
  final List<Long> windowsNs;

  final BusyCurves curves;
  final int idle;
  final int others;
  final int terms;

  /** The ticks that the fit rests on. */
  final int[] fitted;

  /** Earlier time has been shared out already. */
  private final long fittedUntilNs;

  private final boolean[] contended;
  private final boolean followsOn;
  private final long longestWindowNs;
  private final Map<Long, Blur> blurByWindow = new HashMap<>();
  private final Map<Beat, DMatrixRMaj> readingsByBeat = new EnumMap<>(Beat.class);

  Epoch(Ticks ticks, List<Long> windowsNs, ActivityLog log, long fittedUntilNs, boolean followsOn) {
    this.ticks = ticks;
    this.windowsNs = windowsNs;
    this.fittedUntilNs = fittedUntilNs;
    this.followsOn = followsOn;
    longestWindowNs = Collections.max(windowsNs);
    curves =
        new BusyCurves(
            log, ticks.startNs() - longestWindowNs - 2 * MAX_LAG_NS, ticks.endNs() + MAX_LAG_NS);
    idle = curves.columns.size();
    others = idle + 1;
    terms = idle + 2;
    fitted = informativeTicks();
    contended = contendedTicks();
  }

  Blur blur(Hypothesis hypothesis) {
    return blurByWindow.computeIfAbsent(hypothesis.windowNs(), ns -> new Blur(this, ns));
  }

  EnergyStep tick(Hypothesis hypothesis, int index) {
    return ticks.on(hypothesis.beat()).get(index);
  }

  /** When a tick began, on the operations' clock. */
  long startNs(Hypothesis hypothesis, int tick) {
    return tick == 0 && followsOn
        ? fittedUntilNs
        : Math.max(fittedUntilNs, withoutLag(hypothesis, tick(hypothesis, tick).startNs()));
  }

  long endNs(Hypothesis hypothesis, int tick) {
    return Math.max(fittedUntilNs, withoutLag(hypothesis, tick(hypothesis, tick).endNs()));
  }

  /** Whether a reading is the tick's energy itself, and no mere sample of it. */
  boolean exact(Hypothesis hypothesis, EnergyStep tick) {
    return ticks.source == Quantity.ENERGY
        && (hypothesis.windowNs() == 0 || tick.lengthNs() > ticks.periodNs * 1.5);
  }

  /** For each fitted tick, the part of its window that each term lasted. */
  DMatrixRMaj design(Hypothesis hypothesis) {
    DMatrixRMaj design = new DMatrixRMaj(fitted.length, terms);
    for (int row = 0; row < fitted.length; row++) {
      putParts(hypothesis, fitted[row], design.data, row * terms);
    }
    return design;
  }

  /** All fits of one beat share it, so none may change it. */
  DMatrixRMaj readings(Hypothesis hypothesis) {
    return readingsByBeat.computeIfAbsent(
        hypothesis.beat(),
        beat ->
            new DMatrixRMaj(
                Arrays.stream(fitted).mapToDouble(i -> tick(hypothesis, i).watts()).toArray()));
  }

  double[] parts(Hypothesis hypothesis, int index) {
    double[] parts = new double[terms];
    putParts(hypothesis, index, parts, 0);
    return parts;
  }

  private void putParts(Hypothesis hypothesis, int index, double[] parts, int at) {
    EnergyStep tick = tick(hypothesis, index);
    boolean whole = hypothesis.windowNs() == 0 || exact(hypothesis, tick);
    long windowNs = whole ? tick.lengthNs() : hypothesis.windowNs();
    long endNs = withoutLag(hypothesis, tick.endNs());
    curves.drawing(endNs - windowNs, endNs, hypothesis.additivity(), parts, at);
    parts[at + idle] = 1;
    for (int column = 0; column < idle; column++) {
      parts[at + column] *= 1e9 / (double) windowNs;
      parts[at + idle] -= parts[at + column];
    }
    parts[at + others] = contended(index) ? 1 : 0;
  }

  boolean contended(int index) {
    return contended[index];
  }

  /** Whether no work of ours can have shown in the tick's reading, whatever the lag. */
  boolean resting(int index) {
    return quiet(index, longestWindowNs + MAX_LAG_NS, -MIN_LAG_NS);
  }

  private long withoutLag(Hypothesis hypothesis, long timeNs) {
    double part = (double) (timeNs - ticks.startNs()) / (double) (ticks.endNs() - ticks.startNs());
    return timeNs - hypothesis.lagNs() - (long) ((part - 0.5) * (double) hypothesis.skewNs());
  }

  private boolean quiet(int index, long beforeNs, long afterNs) {
    EnergyStep tick = ticks.stamped.get(index);
    return curves.quiet(tick.startNs() - beforeNs, tick.endNs() + afterNs);
  }

  /**
   * The sensor takes one process on the device to be ours. Before our first work and after our last
   * we may not be there at all, and then a lone stranger goes unseen.
   */
  private boolean[] contendedTicks() {
    int[] working = IntStream.range(0, ticks.size()).filter(i -> !quiet(i, 0, 0)).toArray();
    boolean[] found = new boolean[ticks.size()];
    for (int i = 0; i < found.length; i++) {
      // The outermost working ticks may themselves have been read in our absence.
      int witness =
          working.length < 3 ? i : Math.max(working[1], Math.min(working[working.length - 2], i));
      found[i] = ticks.contended.get(i) || ticks.contended.get(witness);
    }
    return found;
  }

  private int[] informativeTicks() {
    int[] near =
        IntStream.range(0, ticks.size())
            .filter(i -> !quiet(i, longestWindowNs + NEAR_WORK_NS, NEAR_WORK_NS))
            .toArray();
    int[] candidates = near.length > 0 ? near : IntStream.range(0, ticks.size()).toArray();
    double[] restingWatts =
        Arrays.stream(candidates).filter(this::resting).mapToDouble(this::watts).sorted().toArray();
    double limit =
        restingWatts.length == 0 ? 0 : FOREIGN_OVER_IDLE * restingWatts[restingWatts.length / 2];
    return Arrays.stream(candidates).filter(i -> !resting(i) || watts(i) <= limit).toArray();
  }

  double watts(int index) {
    return ticks.on(Beat.STEADY).get(index).watts();
  }
}
