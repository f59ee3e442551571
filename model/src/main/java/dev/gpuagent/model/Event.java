package dev.gpuagent.model;

/** One fact of a recording. Events arrive roughly, but not strictly, in order of time. */
public interface Event {
  void visit(EventVisitor visitor);

  /** How far it shows the recording to have come. Totals and the like tell nothing of that. */
  default long latestNs() {
    return Long.MIN_VALUE;
  }

  /** How many operations it accounts for, timed or not. */
  default long operationCount() {
    return 0;
  }
}
