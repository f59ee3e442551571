package dev.gpuagent.analysis.energy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/** Least squares with no value below zero: holds some at zero, and has EJML solve for the rest. */
final class NonNegativeSolver {
  private static final int MAX_PIVOTS = 200;

  private NonNegativeSolver() {}

  /** Solves positive definite normal equations, by Murty's principal pivoting. */
  static DMatrixRMaj solve(DMatrixRMaj normal, DMatrixRMaj right) {
    int size = right.numRows;
    boolean[] held = new boolean[size];
    DMatrixRMaj solution = new DMatrixRMaj(size, 1);
    for (int pivots = 0; pivots < MAX_PIVOTS; pivots++) {
      int[] free = IntStream.range(0, size).filter(i -> !held[i]).toArray();
      solution.zero();
      if (free.length > 0) {
        DMatrixRMaj values = new DMatrixRMaj(free.length, 1);
        require(
            CommonOps_DDRM.solveSPD(
                CommonOps_DDRM.extract(normal, free, free.length, free, free.length, null),
                CommonOps_DDRM.extract(right, free, free.length, new int[] {0}, 1, null),
                values),
            values);
        IntStream.range(0, free.length).forEach(i -> solution.set(free[i], values.get(i)));
      }
      DMatrixRMaj reached = CommonOps_DDRM.mult(normal, solution, null);
      int wrong =
          IntStream.range(0, size)
              .filter(i -> held[i] ? reached.get(i) < right.get(i) : solution.get(i) < 0)
              .findFirst()
              .orElse(-1);
      if (wrong < 0) {
        break;
      }
      held[wrong] = !held[wrong];
    }
    // Rounding can make the pivots go round in circles about a value that is all but zero.
    Arrays.setAll(solution.data, i -> Math.max(0, solution.data[i]));
    return solution;
  }

  /** EJML tells of a failure by its return value, or by numbers that are none. */
  static void require(boolean solved, DMatrixRMaj result) {
    if (!solved || MatrixFeatures_DDRM.hasUncountable(result)) {
      throw new ArithmeticException("the equations have no solution");
    }
  }
}
