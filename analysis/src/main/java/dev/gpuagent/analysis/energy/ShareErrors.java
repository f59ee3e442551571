package dev.gpuagent.analysis.energy;

import static org.ejml.dense.row.CommonOps_DDRM.add;
import static org.ejml.dense.row.CommonOps_DDRM.dot;
import static org.ejml.dense.row.CommonOps_DDRM.invertSPD;
import static org.ejml.dense.row.CommonOps_DDRM.mult;
import static org.ejml.dense.row.CommonOps_DDRM.multInner;
import static org.ejml.dense.row.CommonOps_DDRM.multTransA;
import static org.ejml.dense.row.CommonOps_DDRM.subtract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** Says how far each column's share of an epoch may be from the truth. */
final class ShareErrors {
  /** Errors are stated as this many standard deviations. */
  static final double DEVIATIONS = 2;

  /** No real load keeps to the model better than this, whatever the residuals say. */
  private static final double MODEL_SPREAD = 0.005;

  /** How far a pause between operations may draw more or less than a resting device. */
  private static final double PAUSE_SPREAD = 0.1;

  /** How far the share of time that is spent beside other operations may be off. */
  private static final double OVERLAP_SPREAD = 0.03;

  private static final double LEAST_BLUR = 0.2;
  private static final double ENTANGLED_ERROR = 0.15;
  private static final double ENTANGLED_INFLATION = 25;

  private final Epoch epoch;
  private final PowerPrior prior;
  private final PowerFit fit;
  private final Sharing sharing;
  private final DMatrixRMaj design;
  private final DMatrixRMaj residuals;
  private final DMatrixRMaj gram;
  private final DMatrixRMaj covariance;
  private final DMatrixRMaj trust;
  private final Blur blur;

  /** The part of the blur that the residuals leave room for. */
  private final double blurSeen;

  private final double weight;
  private final double[][] heldSeconds;

  /** The other fits' shares by term, and how likely each fit is. */
  private final List<double[]> rivalTotals = new ArrayList<>();

  private final double[] rivalOdds;

  ShareErrors(Epoch epoch, PowerPrior prior, List<HypothesisSearch.Rival> rivals, Sharing sharing) {
    this.epoch = epoch;
    this.prior = prior;
    this.sharing = sharing;
    fit = rivals.get(0).fit();
    Hypothesis hypothesis = fit.hypothesis();
    design = epoch.design(hypothesis);
    residuals = subtract(epoch.readings(hypothesis), mult(design, fit.watts(), null), null);
    gram = multInner(design, null);
    weight = 1 / (fit.variance() * fit.persistence());
    blur = epoch.blur(hypothesis);
    double blurSquares = dot(fit.watts(), mult(blur.gram, fit.watts(), null));
    blurSeen = Math.max(LEAST_BLUR, Math.min(1, fit.variance() * design.numRows / blurSquares));
    trust = blur.trust(gram);
    covariance = add(prior.precision, weight, mult(trust, gram, null), null);
    NonNegativeSolver.require(invertSPD(covariance, covariance), covariance);
    heldSeconds =
        Arrays.stream(epoch.fitted).mapToObj(sharing::heldSeconds).toArray(double[][]::new);

    double likelihoods = rivals.stream().mapToDouble(HypothesisSearch.Rival::likelihood).sum();
    rivals.stream()
        .skip(1)
        .forEach(rival -> rivalTotals.add(new Sharing(epoch, rival.fit()).totals));
    rivalOdds =
        rivals.stream().skip(1).mapToDouble(rival -> rival.likelihood() / likelihoods).toArray();
  }

  double errorJoules(int column) {
    BitSet alone = new BitSet();
    alone.set(column);
    return errorJoules(alone);
  }

  /** Of the sum of the columns' shares. */
  double errorJoules(BitSet set) {
    int[] columns = set.stream().toArray();
    double joules = sum(sharing.totals, columns);

    // The share depends on each power, and on each reading through the powers and directly.
    DMatrixRMaj byPower = new DMatrixRMaj(epoch.terms, 1);
    double[] byReading = new double[epoch.fitted.length];
    double withinTicks = 0;
    for (int row = 0; row < byReading.length; row++) {
      int tick = epoch.fitted[row];
      double all = Arrays.stream(sharing.joules[tick]).sum();
      double part = all > 0 ? sum(sharing.joules[tick], columns) / all : 0;
      byReading[row] = part * sharing.seconds(tick);
      for (int column : columns) {
        byPower.add(column, 0, heldSeconds[row][column]);
      }
      for (int term = 0; term < epoch.terms; term++) {
        byPower.add(term, 0, -byReading[row] * design.get(row, term));
      }
      withinTicks += part * square(residuals.get(row) * sharing.seconds(tick));
    }
    DMatrixRMaj response = mult(covariance, byPower, null);
    DMatrixRMaj throughPowers = mult(weight, design, multTransA(trust, response, null), null);
    double scatter = 0;
    double byPauses = 0;
    for (int row = 0; row < byReading.length; row++) {
      scatter += square(throughPowers.get(row) * residuals.get(row));
      if (!epoch.resting(epoch.fitted[row])) {
        byPauses += (byReading[row] + throughPowers.get(row)) * design.get(row, epoch.idle);
      }
    }
    double byRivals = 0;
    for (int rival = 0; rival < rivalOdds.length; rival++) {
      byRivals += square(sum(rivalTotals.get(rival), columns) - joules) * rivalOdds[rival];
    }
    double beside =
        Arrays.stream(columns)
            .mapToDouble(column -> epoch.curves.partsBesideOthers[column] * sharing.totals[column])
            .sum();
    double variance =
        dot(response, mult(prior.precision, response, null))
            + Math.max(dot(throughPowers, throughPowers) / weight, scatter * fit.persistence())
            + withinTicks * fit.persistence()
            + blurVariance(byPower, response)
            + square(byPauses * PAUSE_SPREAD * fit.watts().get(epoch.idle))
            + byRivals
            + square(OVERLAP_SPREAD * beside)
            + square(MODEL_SPREAD * joules);
    return DEVIATIONS * Math.sqrt(variance);
  }

  /** Of a term's fitted power, in square watts. */
  double powerVariance(int term) {
    DMatrixRMaj unit = new DMatrixRMaj(epoch.terms, 1);
    unit.set(term, 1);
    return covariance.get(term, term) + blurVariance(unit, mult(covariance, unit, null));
  }

  /** Whether the column's error is wide because it keeps in step with others, and not by noise. */
  boolean entangled(int column, double errorJoules) {
    double inflation = powerVariance(column) * gram.get(column, column) * weight;
    return errorJoules > ENTANGLED_ERROR * sharing.totals[column]
        && inflation > ENTANGLED_INFLATION;
  }

  /** Of the bias that the blur causes, if the powers differ as the prior has it. */
  private double blurVariance(DMatrixRMaj byPower, DMatrixRMaj response) {
    DMatrixRMaj bias = mult(weight * blurSeen, blur.gram, multTransA(trust, response, null), null);
    return Math.min(
        dot(bias, mult(prior.differences, bias, null)) + square(dot(bias, fit.watts())),
        dot(byPower, mult(prior.differences, byPower, null)));
  }

  /** 1 for two columns that keep a fixed ratio in every tick. */
  double cosine(int one, int other) {
    return gram.get(one, other) / Math.sqrt(gram.get(one, one) * gram.get(other, other));
  }

  private static double sum(double[] values, int[] indices) {
    double sum = 0;
    for (int index : indices) {
      sum += values[index];
    }
    return sum;
  }

  private static double square(double value) {
    return value * value;
  }
}
