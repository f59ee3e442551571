package dev.gpuagent.analysis.diff;

/** A figure in the earlier run, scaled to the later one's work, and in the later run. */
record Growth(double before, double after) {
  static final Growth NONE = new Growth(0, 0);

  Growth plus(Growth more) {
    return new Growth(before + more.before, after + more.after);
  }

  Growth times(double earlier, double later) {
    return new Growth(earlier * before, later * after);
  }

  double amount() {
    return after - before;
  }

  /** With room for the rounding of sums, so that growth by just the limit passes. */
  boolean exceeds(Gate gate, double leastAmount) {
    return after > (gate.factor() + 1e-9) * before && amount() >= leastAmount;
  }
}
