package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;

/** Notes which launches ran while one device held its clock down. Takes moments in order. */
final class Throttling {
  // NVML's reasons. The others (idle, application clocks, display) are no fault.
  static final long POWER = 0x4 | 0x80;
  static final long HEAT = 0x20 | 0x40;
  private static final long HARDWARE_SLOWDOWN = 0x8;

  private long reasons;
  private double clock;
  private double highestClock;
  private double maxClock;

  void add(SensorSample reading) {
    if (reading.quantity() == Quantity.THROTTLE_REASONS) {
      reasons = (long) reading.value() & (POWER | HEAT | HARDWARE_SLOWDOWN);
    } else if (reading.quantity() == Quantity.MAX_CORE_CLOCK) {
      maxClock = reading.value();
    } else {
      clock = reading.value();
      highestClock = Math.max(highestClock, clock);
    }
  }

  void add(CallStats launch, long durationNs) {
    if (reasons != 0) {
      launch.throttledNs += durationNs;
      // A card that was held down all along has never shown its free clock.
      double freeClock = highestClock > clock ? highestClock : Math.max(clock, maxClock);
      launch.throttleCostNs += clock > 0 ? (long) (durationNs * (1 - clock / freeClock)) : 0;
      launch.throttleReasons |= reasons;
    }
  }
}
