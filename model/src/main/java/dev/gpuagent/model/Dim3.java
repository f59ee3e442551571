package dev.gpuagent.model;

/** A size in three dimensions. */
public record Dim3(long x, long y, long z) {
  public long volume() {
    // A cast from double stops at the largest long.
    return (long) ((double) x * (double) y * (double) z);
  }
}
