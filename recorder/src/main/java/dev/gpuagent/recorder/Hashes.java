package dev.gpuagent.recorder;

/** Tells native values apart without making objects of them. No trace holds such a hash. */
public final class Hashes {
  private Hashes() {}

  /** Adds a value to a hash. */
  public static long stir(long hash, long value) {
    long product = (hash ^ value) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 29);
  }
}
