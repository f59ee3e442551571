package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Counts times, each rounded down to some leading bits. It keeps only the buckets in use. */
public final class Histogram {
  /** Fine enough to draw a kernel whose times differ by a thousandth. */
  public static final int MOST_BITS = 14;

  private static final int COUNT_BITS = 43;
  private static final int HALF = 1 << (MOST_BITS - 1);

  /** With so many buckets, times lie too far apart for more bits than a distribution's to show. */
  private static final int WIDE = 2048;

  /** A hash table. Each cell is its bucket, and below that its count. */
  private long[] cells = new long[2];

  private int used;
  private int bits;
  private long minNs = Long.MAX_VALUE;
  private long maxNs;

  public Histogram(int bits) {
    this.bits = bits;
  }

  /** Returns by how many bytes it grew, as the next ones do. */
  public int add(long nanoseconds) {
    long value = Math.max(0, nanoseconds);
    minNs = Math.min(minNs, value);
    maxNs = Math.max(maxNs, value);
    return count(value, 1) + (used > WIDE ? coarsen(Distribution.BITS) : 0);
  }

  public int add(Distribution times) {
    return add(times, Distribution.BITS);
  }

  public int add(Histogram other) {
    return add(other.buckets(), other.bits);
  }

  /** Rounds all times, and all further ones, down to so many bits at most. */
  public int coarsen(int fewerBits) {
    if (fewerBits >= bits) {
      return 0;
    }
    Histogram coarse = new Histogram(fewerBits);
    coarse.add(buckets(), fewerBits);
    int grown = coarse.bytes() - bytes();
    cells = coarse.cells;
    used = coarse.used;
    bits = fewerBits;
    return grown;
  }

  /** What it takes beyond an empty one. */
  public int bytes() {
    return (cells.length - 2) * Long.BYTES;
  }

  /** The width of the bucket that holds this time. */
  public long stepNs(long nanoseconds) {
    return Math.max(1, Long.highestOneBit(nanoseconds) >> (bits - 1));
  }

  public Distribution toDistribution() {
    if (bits <= Distribution.BITS) {
      return buckets();
    }
    Histogram rounded = new Histogram(Distribution.BITS);
    rounded.add(this);
    return rounded.buckets();
  }

  /** With all the bits that it has, in order of time. */
  public Distribution buckets() {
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

  private int add(Distribution times, int theirBits) {
    if (times.buckets().isEmpty()) {
      return 0;
    }
    int grown = coarsen(theirBits);
    minNs = Math.min(minNs, Math.max(0, times.minNs()));
    maxNs = Math.max(maxNs, times.maxNs());
    for (Distribution.Bucket bucket : times.buckets()) {
      grown += count(Math.max(0, bucket.nanoseconds()), bucket.count());
    }
    return grown;
  }

  private int count(long value, long count) {
    if (count <= 0) {
      return 0;
    }
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(value) - MOST_BITS);
    long bucket = (long) shift * HALF + ((value & -stepNs(value)) >> shift);
    // It grows first, as a search in a table that a fault has left full would never end.
    int grown = 2 * used >= cells.length && cells[find(cells, bucket)] == 0 ? grow() : 0;
    int at = find(cells, bucket);
    used += cells[at] == 0 ? 1 : 0;
    cells[at] = bucket << COUNT_BITS | ((cells[at] + count) & ~(-1L << COUNT_BITS));
    return grown;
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
