package dev.gpuagent.analysis.findings;

/** How many entries each table of the findings may have, so that all take about so much heap. */
record Limits(long heapBytes) {
  /** Events that wait to be put in order. A longer wait would put nothing more in order. */
  int waiting() {
    return Math.min(65_536, entries(8, 100));
  }

  /** The latest calls of all threads, or their latest samples. */
  int history() {
    return entries(6, 64);
  }

  int lines() {
    return entries(5, 700);
  }

  int idleReasons() {
    return entries(4, 800);
  }

  /** Stacks with their places, and stacks within the reasons of idle time. */
  int stacks() {
    return entries(2, 100);
  }

  int charts() {
    return entries(1, 2048);
  }

  /** Buffers that are held, programs that were compiled, or threads that have launched. */
  int tracked() {
    return entries(4, 128);
  }

  private int entries(int thirtySeconds, int bytesEach) {
    return (int) Math.max(32, heapBytes / 32 * thirtySeconds / bytesEach);
  }
}
