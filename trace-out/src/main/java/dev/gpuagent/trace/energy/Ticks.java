package dev.gpuagent.trace.energy;

import dev.gpuagent.trace.model.Quantity;
import java.util.List;

/**
 * An epoch's ticks from one source. The two lists differ in their times only.
 *
 * @param stamped with the times that the readings carry
 * @param steady with the times of a sensor that ticks evenly
 * @param windowsNs over how long a reading may average, likeliest first; 0 for the whole tick
 */
record Ticks(
    Quantity source, List<Tick> stamped, List<Tick> steady, long periodNs, List<Long> windowsNs) {
  int size() {
    return stamped.size();
  }

  long startNs() {
    return stamped.get(0).startNs();
  }

  long endNs() {
    return stamped.get(size() - 1).endNs();
  }

  long longestWindowNs() {
    return windowsNs.stream().reduce(0L, Math::max);
  }

  double meanWatts() {
    return stamped.stream().mapToDouble(tick -> tick.watts() * tick.seconds()).sum()
        / stamped.stream().mapToDouble(Tick::seconds).sum();
  }
}
