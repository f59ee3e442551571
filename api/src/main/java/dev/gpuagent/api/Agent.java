package dev.gpuagent.api;

import org.jspecify.annotations.Nullable;

/**
 * The way to the agent, shaped like a GPU binding: the agent intercepts each call of a method whose
 * name ends in Native. Every later agent must understand these signatures.
 */
final class Agent {
  private Agent() {}

  static @Nullable Object openRange(String name) {
    return openRangeNative(name);
  }

  static void closeRange(Object range) {
    closeRangeNative(range);
  }

  /** No ids stand for all devices. */
  static @Nullable Object startMeter(int[] deviceIds) {
    return startMeterNative(deviceIds);
  }

  /** The GPU's nanoseconds, the joules and the mean watts, each NaN if it is not known. */
  static double @Nullable [] stopMeter(Object meter) {
    return stopMeterNative(meter);
  }

  static @Nullable Object openRangeNative(String name) {
    return null;
  }

  static void closeRangeNative(Object range) {}

  static @Nullable Object startMeterNative(int[] deviceIds) {
    return null;
  }

  static double @Nullable [] stopMeterNative(Object meter) {
    return null;
  }
}
