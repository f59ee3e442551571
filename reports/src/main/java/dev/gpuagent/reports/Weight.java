package dev.gpuagent.reports;

import dev.gpuagent.analysis.Totals;

/** What makes a stack wide in a flame graph. The formats that use it know only whole numbers. */
public enum Weight {
  TIME("gpu_time", "nanoseconds"),
  COUNT("operations", "count"),
  BYTES("transferred", "bytes"),
  ENERGY("energy", "microjoules"),
  /** Has stacks of its own: those of the threads while the device was idle. */
  IDLE("idle_time", "nanoseconds"),
  /** Has those that allocated, as has the next: what each held when the total was highest. */
  MEMORY("peak_memory", "bytes"),
  /** What each held at the end. */
  LIVE("live_memory", "bytes");

  final String title;
  final String unit;

  Weight(String title, String unit) {
    this.title = title;
    this.unit = unit;
  }

  public boolean isMemory() {
    return this == MEMORY || this == LIVE;
  }

  /** Whether it weighs the same stacks. */
  boolean goesWith(Weight other) {
    return isMemory() == other.isMemory() && (this == IDLE) == (other == IDLE);
  }

  long of(Totals totals) {
    Double joules = totals.joules();
    return switch (this) {
      case TIME -> totals.gpuNs();
      case IDLE, MEMORY, LIVE -> 0;
      case COUNT -> totals.count();
      case BYTES -> totals.bytes();
      case ENERGY -> joules == null ? 0 : Math.round(joules * 1e6);
    };
  }
}
