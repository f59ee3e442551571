package dev.gpuagent.analysis.energy;

/**
 * One guess at how the readings relate to the work.
 *
 * @param windowNs over how long a reading averages; 0 for the whole tick
 * @param lagNs how long after that time the reading shows, in the middle of the epoch
 * @param skewNs by how much the lag grows over the epoch, which corrects the period of the beat
 * @param additivity 1 if the powers above idle of operations that overlap add up, 0 if such
 *     operations take turns on the device
 */
record Hypothesis(Beat beat, long windowNs, long lagNs, long skewNs, double additivity) {
  Hypothesis(long windowNs, long lagNs, double additivity) {
    this(Beat.STEADY, windowNs, lagNs, 0, additivity);
  }

  Hypothesis withBeat(Beat beat) {
    return new Hypothesis(beat, windowNs, lagNs, skewNs, additivity);
  }

  Hypothesis shifted(long moreLagNs, long moreSkewNs) {
    return new Hypothesis(beat, windowNs, lagNs + moreLagNs, skewNs + moreSkewNs, additivity);
  }

  Hypothesis withAdditivity(double additivity) {
    return new Hypothesis(beat, windowNs, lagNs, skewNs, additivity);
  }
}
