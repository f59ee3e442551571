package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** When something was busy. Neighbours that lie within one bin of time become one stretch. */
public final class Stretches {
  public static final int BYTES_EACH = 3 * Long.BYTES;

  /** Start, end and busy time of each. */
  private long[] values = new long[3];

  private int length;
  private boolean mixed;

  /** Bins are 2 to the power {@code binShift} nanoseconds. Returns how many stretches it gained. */
  public int add(long startNs, long endNs, long busyNs, int binShift) {
    if (length > 0) {
      long fromNs = Math.min(startNs, values[length - 3]);
      long toNs = Math.max(endNs, values[length - 2]);
      if (fromNs >> binShift == (toNs - 1) >> binShift) {
        values[length - 3] = fromNs;
        values[length - 2] = toNs;
        values[length - 1] += busyNs;
        return 0;
      }
    }
    if (length == values.length) {
      values = Arrays.copyOf(values, 2 * length);
    }
    values[length] = startNs;
    values[length + 1] = endNs;
    values[length + 2] = busyNs;
    length += 3;
    return length == 3 ? 0 : 1;
  }

  /** Appends another's. They are put in order when it is next asked. */
  public void addAll(Stretches other) {
    if (length + other.length > values.length) {
      values = Arrays.copyOf(values, 2 * (length + other.length));
    }
    System.arraycopy(other.values, 0, values, length, other.length);
    length += other.length;
    mixed |= other.length > 0;
  }

  /**
   * Takes wider bins for the stretches that end by {@code oldNs}. Returns how many there are beyond
   * the first.
   */
  public int coarsen(int binShift, long oldNs, int oldBinShift) {
    sort();
    int before = length;
    int count = 0;
    length = 0;
    for (int at = 0; at < before; at += 3) {
      boolean old = values[at + 1] <= oldNs && (length == 0 || values[length - 2] <= oldNs);
      count += add(values[at], values[at + 1], values[at + 2], old ? oldBinShift : binShift);
    }
    return count;
  }

  public List<Stretch> toList() {
    sort();
    List<Stretch> stretches = new ArrayList<>(length / 3);
    for (int at = 0; at < length; at += 3) {
      stretches.add(new Stretch(values[at], values[at + 1], values[at + 2]));
    }
    return stretches;
  }

  /** How many stretches beyond the first end by that time. */
  public int countUntil(long timeNs) {
    int count = 0;
    for (int at = 3; at < length; at += 3) {
      count += values[at + 1] <= timeNs ? 1 : 0;
    }
    return count;
  }

  private void sort() {
    if (mixed) {
      mixed = false;
      List<Stretch> all = toList();
      all.sort(Comparator.comparingLong(Stretch::startNs));
      length = 0;
      all.forEach(each -> add(each.startNs(), each.endNs(), each.busyNs(), 0));
    }
  }
}
