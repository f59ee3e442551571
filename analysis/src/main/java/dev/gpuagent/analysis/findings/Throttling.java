package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Notes what ran while one device held its clock down. Takes moments in order. A clock that is held
 * down keeps moving, so the work between two readings counts at the lower of their clocks.
 */
final class Throttling {
  // NVML's reasons. The others (idle, application clocks, display) are no fault.
  static final long POWER = 0x4 | 0x80;
  static final long HEAT = 0x20 | 0x40;
  private static final long HARDWARE_SLOWDOWN = 0x8;

  /** More never run side by side. */
  private static final int MOST_RUNNING = 128;

  private record Run(CallStats launch, long startNs, long endNs) {}

  /** The work since the latest reading: what is over, and what is not. */
  private final Map<CallStats, Long> done = new HashMap<>();

  private final List<Run> running = new ArrayList<>();

  // Of the latest reading. Its clock comes before its reasons.
  private double clock;
  private long reasons;
  private double heldClock = Double.POSITIVE_INFINITY;
  private boolean isRead;

  private double highestFreeClock;
  private double highestHeldClock;
  private double maxClock;

  void add(SensorSample reading) {
    if (reading.quantity() == Quantity.MAX_CORE_CLOCK) {
      maxClock = reading.value();
    } else if (reading.quantity() == Quantity.CORE_CLOCK) {
      clock = reading.value();
    } else {
      long now = (long) reading.value() & (POWER | HEAT | HARDWARE_SLOWDOWN);
      double heldNow = now == 0 || clock <= 0 ? Double.POSITIVE_INFINITY : clock;
      highestFreeClock = Math.max(highestFreeClock, now == 0 ? clock : 0);
      highestHeldClock = Math.max(highestHeldClock, now == 0 ? 0 : clock);
      reasons |= now;
      heldClock = Math.min(heldClock, heldNow);
      settle(reading.timeNs());
      reasons = now;
      heldClock = heldNow;
      isRead = true;
    }
  }

  void add(CallStats launch, long startNs, long endNs) {
    if (isRead) {
      endUntil(running.size() < MOST_RUNNING ? startNs : Long.MAX_VALUE, false);
      running.add(new Run(launch, startNs, endNs));
    }
  }

  /** Charges the work until that time. */
  void settle(long timeNs) {
    endUntil(timeNs, true);
    // A card that was held down whenever it worked has never shown its free clock.
    double freeClock =
        highestFreeClock > highestHeldClock
            ? highestFreeClock
            : Math.max(highestHeldClock, maxClock);
    double lostShare = heldClock < freeClock ? 1 - heldClock / freeClock : 0;
    if (reasons != 0) {
      done.forEach(
          (launch, ns) -> {
            launch.throttledNs += ns;
            launch.throttleCostNs += Math.round(lostShare * ns);
            launch.throttleReasons |= reasons;
          });
    }
    done.clear();
  }

  private void endUntil(long timeNs, boolean cutsTheRest) {
    for (int i = running.size() - 1; i >= 0; i--) {
      Run run = running.get(i);
      if (run.endNs <= timeNs) {
        done.merge(run.launch, run.endNs - run.startNs, Long::sum);
        running.remove(i);
      } else if (cutsTheRest && run.startNs < timeNs) {
        done.merge(run.launch, timeNs - run.startNs, Long::sum);
        running.set(i, new Run(run.launch, timeNs, run.endNs));
      }
    }
  }
}
