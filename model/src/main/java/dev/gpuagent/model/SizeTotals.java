package dev.gpuagent.model;

/**
 * The times of those operations of a row that have one size: a kernel's threads, however they are
 * grouped, or the bytes of anything else.
 *
 * @param size 0 if the API does not tell it, and {@link #MIXED} for all that were not kept apart
 * @param sumOfSizes which gives the mean size of mixed ones
 */
public record SizeTotals(long size, double sumOfSizes, long gpuNs, Distribution durations) {
  public static final long MIXED = -1;

  public static long sizeOf(Work work) {
    return work.kind() == OperationKind.KERNEL
        ? Geometry.threads(work.grid(), work.block())
        : work.bytes();
  }

  public long count() {
    return durations.count();
  }
}
