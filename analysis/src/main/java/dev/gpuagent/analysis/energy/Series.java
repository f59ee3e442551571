package dev.gpuagent.analysis.energy;

import java.util.Arrays;

/** One quantity's readings in order of time. A map of boxes would take five times the memory. */
final class Series {
  private long[] timesNs = new long[16];
  private double[] values = new double[16];
  private int size;

  int size() {
    return size;
  }

  long timeNs(int index) {
    return timesNs[index];
  }

  double value(int index) {
    return values[index];
  }

  long[] timesNs(int from, int to) {
    return Arrays.copyOfRange(timesNs, from, to);
  }

  int countUntil(long timeNs) {
    int found = Arrays.binarySearch(timesNs, 0, size, timeNs);
    return found >= 0 ? found + 1 : -found - 1;
  }

  void insert(int index, long timeNs, double value) {
    if (size == timesNs.length) {
      timesNs = Arrays.copyOf(timesNs, size + size / 2);
      values = Arrays.copyOf(values, timesNs.length);
    }
    move(index, index + 1);
    timesNs[index] = timeNs;
    values[index] = value;
  }

  void dropFirst(int count) {
    move(count, 0);
  }

  private void move(int from, int to) {
    System.arraycopy(timesNs, from, timesNs, to, size - from);
    System.arraycopy(values, from, values, to, size - from);
    size += to - from;
  }
}
