package dev.gpuagent.trace.energy;

/**
 * One guess at how the readings relate to the work.
 *
 * @param steady whether the sensor ticks evenly, whatever the readings' times say
 * @param windowNs over how long a reading averages; 0 for the whole tick
 * @param lagNs how long after that time the reading shows
 * @param additivity 1 if the powers above idle of operations that overlap add up, 0 if such
 *     operations take turns on the device
 */
record Hypothesis(boolean steady, long windowNs, long lagNs, double additivity) {
  Hypothesis withLag(long lagNs) {
    return new Hypothesis(steady, windowNs, lagNs, additivity);
  }

  Hypothesis withAdditivity(double additivity) {
    return new Hypothesis(steady, windowNs, lagNs, additivity);
  }
}
