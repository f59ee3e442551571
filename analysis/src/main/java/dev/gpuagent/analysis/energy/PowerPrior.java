package dev.gpuagent.analysis.energy;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What is believed of the powers before an epoch's readings are heard: all work draws about alike,
 * and two keys of one load more so. It is vague enough to matter only where the readings leave a
 * choice. There it shares by time, and its width becomes the error.
 */
final class PowerPrior {
  // Standard deviations, as parts of the scale.
  private static final double ALL_WORK_SPREAD = 2;
  private static final double LOAD_SPREAD = 0.5;
  private static final double KEY_SPREAD = 0.2;
  private static final double OTHERS_SPREAD = 0.25;

  /** A power that an earlier epoch found. */
  record Known(double watts, double variance) {}

  /** About what busy work draws, in watts. */
  final double scale;

  final DMatrixRMaj mean;
  final DMatrixRMaj precision;

  /** The covariance without the doubt about all work together, which any reading removes. */
  final DMatrixRMaj differences;

  PowerPrior(Epoch epoch, Map<Integer, KeyEnergy> keysByTerm) {
    DoubleSummaryStatistics watts =
        Arrays.stream(epoch.fitted).mapToDouble(epoch::watts).summaryStatistics();
    scale = Math.max(Math.max(watts.getMax(), 2 * watts.getMin()), busyWatts(epoch, watts));
    List<Column> columns = epoch.curves.columns;
    mean = new DMatrixRMaj(epoch.terms, 1);
    differences = new DMatrixRMaj(epoch.terms, epoch.terms);
    precision = new DMatrixRMaj(epoch.terms, epoch.terms);
    for (int i = 0; i < columns.size(); i++) {
      mean.set(i, scale);
      String load = columns.get(i).load();
      for (int j = 0; j < columns.size(); j++) {
        boolean sameLoad = i == j || (load != null && load.equals(columns.get(j).load()));
        differences.set(
            i, j, (sameLoad ? variance(LOAD_SPREAD) : 0) + (i == j ? variance(KEY_SPREAD) : 0));
        precision.set(i, j, variance(ALL_WORK_SPREAD));
      }
    }
    // Idle lies between nothing and the lowest reading.
    mean.set(epoch.idle, watts.getMin() * 2 / 3);
    differences.set(epoch.idle, epoch.idle, variance(Math.max(0.1, watts.getMin() / scale / 2)));
    differences.set(epoch.others, epoch.others, variance(OTHERS_SPREAD));
    CommonOps_DDRM.addEquals(precision, differences);
    NonNegativeSolver.require(CommonOps_DDRM.invertSPD(precision, precision), precision);
    recall(keysByTerm);
  }

  /** How far one key's power may lie from that of the column that it shares with others. */
  double spreadWithin(Column column) {
    return scale * (column.load() == null ? LOAD_SPREAD : KEY_SPREAD);
  }

  private void recall(Map<Integer, KeyEnergy> keysByTerm) {
    DMatrixRMaj pull = CommonOps_DDRM.mult(precision, mean, null);
    keysByTerm.forEach(
        (term, key) -> {
          Known known = key.known;
          if (known != null) {
            precision.add(term, term, 1 / known.variance);
            pull.add(term, 0, known.watts / known.variance);
          }
        });
    NonNegativeSolver.require(CommonOps_DDRM.solveSPD(precision.copy(), pull, mean), mean);
  }

  private double variance(double spread) {
    return spread * scale * spread * scale;
  }

  /** Work that fills a small part of each tick draws far more than any reading shows. */
  private static double busyWatts(Epoch epoch, DoubleSummaryStatistics watts) {
    Hypothesis plain = new Hypothesis(0, 0, 0);
    double busyPart =
        Arrays.stream(epoch.fitted)
            .mapToDouble(i -> 1 - epoch.parts(plain, i)[epoch.idle])
            .average()
            .orElse(0);
    return watts.getMin() + (watts.getAverage() - watts.getMin()) / Math.max(0.05, busyPart);
  }
}
