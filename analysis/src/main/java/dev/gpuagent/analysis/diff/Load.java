package dev.gpuagent.analysis.diff;

/**
 * What some lines ask of the device in both runs.
 *
 * @param gpuNs as measured
 * @param sureNs with each operation at its usual time, and slower only as far as that is sure
 */
record Load(Growth count, Growth gpuNs, Growth sureNs, Growth bytes) {
  static final Load NONE = new Load(Growth.NONE, Growth.NONE, Growth.NONE, Growth.NONE);

  Load plus(Load more) {
    return new Load(
        count.plus(more.count),
        gpuNs.plus(more.gpuNs),
        sureNs.plus(more.sureNs),
        bytes.plus(more.bytes));
  }

  Load times(double earlier, double later) {
    return new Load(
        count.times(earlier, later),
        gpuNs.times(earlier, later),
        sureNs.times(earlier, later),
        bytes.times(earlier, later));
  }

  Growth judged(Measure measure) {
    return measure == Measure.BYTES ? bytes : sureNs;
  }
}
