package dev.gpuagent.analysis.energy;

import static org.ejml.dense.row.CommonOps_DDRM.add;
import static org.ejml.dense.row.CommonOps_DDRM.multInner;
import static org.ejml.dense.row.CommonOps_DDRM.solve;
import static org.ejml.dense.row.CommonOps_DDRM.subtract;
import static org.ejml.dense.row.CommonOps_DDRM.transpose;

import org.ejml.data.DMatrixRMaj;

/**
 * The differences between ticks that slightly wrong times alone would make.
 *
 * <p>Kernels in a fixed ratio still differ from tick to tick by where its edges cut them. No
 * reading is timed well enough to follow that, so plain least squares would conclude, with great
 * confidence, that all draw alike.
 */
final class Blur {
  /** How far an operation's duration may vary with no change in its energy. */
  private static final double DURATION_SPREAD = 0.01;

  /** A difference counts half when its square is this many times the blur's. */
  private static final double MARGIN = 20;

  /** Keeps the matrix invertible when a term never occurs. */
  private static final double RIDGE = 1e-12;

  /** What the blur adds to the Gram matrix of the design. */
  final DMatrixRMaj gram;

  Blur(Epoch epoch, long windowNs) {
    Hypothesis onTime = new Hypothesis(windowNs, 0, 1);
    DMatrixRMaj design = epoch.design(onTime);
    DMatrixRMaj squares = multInner(design, null);
    DMatrixRMaj shifted = epoch.design(onTime.shifted(epoch.curves.binNs, 0));
    gram = multInner(subtract(design, shifted, null), null);
    for (int term = 0; term < epoch.terms; term++) {
      double spread = term < epoch.idle ? DURATION_SPREAD : 0;
      gram.add(term, term, squares.get(term, term) * spread * spread + RIDGE);
    }
  }

  /**
   * The matrix to multiply the normal equations by. It leaves their solution as it is, but takes
   * its weight against the prior away in the directions that are mostly blur.
   */
  DMatrixRMaj trust(DMatrixRMaj designGram) {
    DMatrixRMaj trust = new DMatrixRMaj(gram.numRows, gram.numCols);
    NonNegativeSolver.require(solve(add(designGram, MARGIN, gram, null), designGram, trust), trust);
    return transpose(trust, null);
  }
}
