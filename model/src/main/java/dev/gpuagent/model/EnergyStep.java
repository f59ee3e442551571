package dev.gpuagent.model;

/** What a device drew from one reading of its sensor to the next. */
public record EnergyStep(long startNs, long endNs, double joules) {
  public long lengthNs() {
    return endNs - startNs;
  }

  public double seconds() {
    return (double) lengthNs() / 1e9;
  }

  public double watts() {
    return joules / seconds();
  }
}
