package dev.gpuagent.model;

import java.util.List;

/** Times, with the extremes exact and the rest rounded down to {@link #BITS} leading bits. */
public record Distribution(long minNs, long maxNs, List<Bucket> buckets) {
  public static final int BITS = 8;

  /** How many times were rounded to one value. */
  public record Bucket(long nanoseconds, long count) {}

  /** The same value so many times. */
  public static Distribution of(long value, long count) {
    long step = Math.max(1, Long.highestOneBit(value) >> (BITS - 1));
    return new Distribution(value, value, List.of(new Bucket(value & -step, count)));
  }

  public long count() {
    return buckets.stream().mapToLong(Bucket::count).sum();
  }
}
