package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.EnergyStep;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * Gives each tick's energy out in proportion to what a fit expects of each term. An operation gets
 * all that the device drew while it ran, so idle is only the time in which nothing did.
 */
final class Sharing {
  /** Joules by tick and term. */
  final double[][] joules;

  /** Joules by term. */
  final double[] totals;

  private final Epoch epoch;
  private final Hypothesis hypothesis;
  private final DMatrixRMaj watts;

  Sharing(Epoch epoch, PowerFit fit) {
    this.epoch = epoch;
    hypothesis = fit.hypothesis();
    watts = fit.watts();
    joules = new double[epoch.ticks.size()][];
    totals = new double[epoch.terms];
    for (int tick = 0; tick < joules.length; tick++) {
      double[] shares = share(tick);
      joules[tick] = shares;
      Arrays.setAll(totals, term -> totals[term] + shares[term]);
    }
  }

  double seconds(int tick) {
    return (double) (epoch.endNs(hypothesis, tick) - epoch.startNs(hypothesis, tick)) / 1e9;
  }

  /** For how long each term had the device during a tick. */
  double[] heldSeconds(int tick) {
    double[] held =
        Arrays.copyOf(
            epoch.curves.held(epoch.startNs(hypothesis, tick), epoch.endNs(hypothesis, tick)),
            epoch.terms);
    held[epoch.idle] = Math.max(0, seconds(tick) - Arrays.stream(held).sum());
    held[epoch.others] = epoch.contended(tick) ? seconds(tick) : 0;
    return held;
  }

  private double[] share(int index) {
    double[] shares = expectedJoules(index);
    double expected = Arrays.stream(shares).sum();
    double measured = measuredJoules(index, expected);
    boolean foreign = epoch.resting(index) && measured > Epoch.FOREIGN_OVER_IDLE * expected;
    if (foreign || expected <= 0) {
      shares[epoch.others] += measured - expected;
    } else {
      Arrays.setAll(shares, term -> shares[term] * measured / expected);
    }
    return shares;
  }

  private double[] expectedJoules(int tick) {
    double[] drawing =
        epoch.curves.drawing(
            epoch.startNs(hypothesis, tick),
            epoch.endNs(hypothesis, tick),
            hypothesis.additivity());
    double[] held = heldSeconds(tick);
    double[] expected = new double[epoch.terms];
    Arrays.setAll(expected, term -> held[term] * watts.get(term));
    for (int column = 0; column < epoch.idle; column++) {
      double beside = drawing[column] - held[column];
      double aboveIdle = watts.get(column) - watts.get(epoch.idle);
      expected[column] = Math.max(0, expected[column] + beside * aboveIdle);
    }
    return expected;
  }

  /** Where the reading's window is not the tick, the fit tells how the two compare. */
  private double measuredJoules(int index, double expectedJoules) {
    EnergyStep tick = epoch.tick(hypothesis, index);
    if (epoch.exact(hypothesis, tick)) {
      return tick.joules();
    }
    double[] parts = epoch.parts(hypothesis, index);
    double expectedWatts = 0;
    for (int term = 0; term < parts.length; term++) {
      expectedWatts += parts[term] * watts.get(term);
    }
    return Math.max(0, expectedJoules + (tick.watts() - expectedWatts) * seconds(index));
  }
}
