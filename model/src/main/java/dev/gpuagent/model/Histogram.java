package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Counts times in the buckets of a {@link Distribution}, keeping only the buckets in use. */
public final class Histogram {
  private static final int COUNT_BITS = 48;
  private static final int HALF = 1 << (Distribution.BITS - 1);

  /** A hash table. Each cell is its bucket, and below that its count. */
  private long[] cells = new long[2];

  private int used;
  private long minNs = Long.MAX_VALUE;
  private long maxNs;

  /** Rounds the time down to so many leading bits, and returns by how many bytes it grew. */
  public int add(long nanoseconds, int bits) {
    long value = Math.max(0, nanoseconds);
    minNs = Math.min(minNs, value);
    maxNs = Math.max(maxNs, value);
    return count(value, 1, bits);
  }

  /** The same for many times. */
  public int add(Distribution times, int bits) {
    int grown = 0;
    for (Distribution.Bucket bucket : times.buckets()) {
      minNs = Math.min(minNs, times.minNs());
      maxNs = Math.max(maxNs, times.maxNs());
      grown += count(Math.max(0, bucket.nanoseconds()), bucket.count(), bits);
    }
    return grown;
  }

  /** Rounds all times down to fewer bits, and returns by how many bytes it has grown in all. */
  public int coarsen(int bits) {
    Distribution times = toDistribution();
    cells = new long[2];
    used = 0;
    return add(times, bits);
  }

  private int count(long value, long count, int bits) {
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(value) - Distribution.BITS);
    long rounded = value & -Math.max(1, Long.highestOneBit(value) >> (bits - 1));
    long bucket = (long) shift * HALF + (rounded >> shift);
    int at = find(cells, bucket);
    if (cells[at] != 0) {
      cells[at] += count;
      return 0;
    }
    cells[at] = bucket << COUNT_BITS | count;
    return 2 * ++used > cells.length ? grow() : 0;
  }

  public Distribution toDistribution() {
    long[] sorted = cells.clone();
    Arrays.sort(sorted);
    List<Distribution.Bucket> buckets = new ArrayList<>(used);
    for (int i = sorted.length - used; i < sorted.length; i++) {
      long bucket = sorted[i] >>> COUNT_BITS;
      long shift = Math.max(0, bucket / HALF - 1);
      buckets.add(
          new Distribution.Bucket(
              (bucket - shift * HALF) << shift, sorted[i] - (bucket << COUNT_BITS)));
    }
    return new Distribution(Math.min(minNs, maxNs), maxNs, buckets);
  }

  private int grow() {
    long[] larger = new long[2 * cells.length];
    for (long cell : cells) {
      if (cell != 0) {
        larger[find(larger, cell >>> COUNT_BITS)] = cell;
      }
    }
    cells = larger;
    return larger.length / 2 * Long.BYTES;
  }

  private static int find(long[] table, long bucket) {
    int at = (int) ((bucket * 0x9E3779B97F4A7C15L) >>> 40) & (table.length - 1);
    while (table[at] != 0 && table[at] >>> COUNT_BITS != bucket) {
      at = (at + 1) & (table.length - 1);
    }
    return at;
  }
}
