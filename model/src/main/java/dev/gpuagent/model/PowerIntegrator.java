package dev.gpuagent.model;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns one sensor's readings, in order of time, into joules. The fit, the charts, the live views
 * and the meters all count by it. The time between two steps is a gap: nothing is known of it.
 */
public final class PowerIntegrator {
  /** The quantities that give joules, the best first. */
  public static final List<Quantity> SOURCES =
      List.of(Quantity.ENERGY, Quantity.INSTANT_POWER, Quantity.AVERAGE_POWER);

  /** No sensor ticks faster. */
  public static final long SHORTEST_STEP_NS = 5_000_000;

  /** Over more than this, a counter may have wrapped or been reset unseen. */
  public static final long LONGEST_STEP_NS = 10_000_000_000L;

  /** A reading of power stands for a few missed ticks at most. */
  private static final long LONGEST_POWER_STEP_NS = 450_000_000;

  /** More than any board draws. */
  private static final double IMPOSSIBLE_WATTS = 20_000;

  private record Reading(long timeNs, double value) {}

  private final Map<Quantity, Reading> last = new EnumMap<>(Quantity.class);

  /**
   * The counter's latest reading, if it does not follow from the last. The next shows which of the
   * two to go on from.
   */
  private @Nullable Reading odd;

  private Quantity best = Quantity.AVERAGE_POWER;
  private long untilNs = Long.MIN_VALUE;
  private boolean jumped;

  /** Whether it is a value that a source can have. A read that fails may show as zero watts. */
  public static boolean isPlausible(Quantity quantity, double value) {
    return quantity == Quantity.ENERGY
        ? value >= 0 && Double.isFinite(value)
        : SOURCES.contains(quantity) && value > 0 && value < IMPOSSIBLE_WATTS;
  }

  /**
   * The step that the reading ends, if any. Once a source has given one, no worse source counts.
   */
  public @Nullable EnergyStep add(Quantity quantity, long timeNs, double value) {
    Reading before = last.get(quantity);
    if (!isPlausible(quantity, value)
        || quantity.compareTo(best) > 0
        || (before != null && timeNs - before.timeNs < SHORTEST_STEP_NS)) {
      return null;
    }
    Reading now = new Reading(timeNs, value);
    if (before == null) {
      last.put(quantity, now);
      return null;
    }
    EnergyStep step =
        quantity == Quantity.ENERGY ? counted(before, now) : held(quantity, before, now);
    if (step == null || timeNs <= untilNs) {
      return null;
    }
    if (step.startNs() < untilNs) {
      // A worse source has stood in for the first part.
      step = new EnergyStep(untilNs, timeNs, step.watts() * (double) (timeNs - untilNs) / 1e9);
    }
    best = quantity;
    untilNs = timeNs;
    return step;
  }

  /** Whether the counter has gone backwards, or further than any board could take it. */
  public boolean jumped() {
    return jumped;
  }

  private @Nullable EnergyStep held(Quantity power, Reading before, Reading now) {
    last.put(power, now);
    long lengthNs = now.timeNs - before.timeNs;
    return lengthNs > LONGEST_POWER_STEP_NS
        ? null
        : new EnergyStep(before.timeNs, now.timeNs, now.value * (double) lengthNs / 1e9);
  }

  private @Nullable EnergyStep counted(Reading before, Reading now) {
    if (now.value == (odd == null ? before : odd).value) {
      return null;
    }
    Reading from = odd == null || follows(before, now) ? before : odd;
    boolean follows = follows(from, now);
    last.put(Quantity.ENERGY, follows ? now : from);
    odd = follows ? null : now;
    jumped |= !follows;
    return follows && now.timeNs - from.timeNs <= LONGEST_STEP_NS
        ? new EnergyStep(from.timeNs, now.timeNs, now.value - from.value)
        : null;
  }

  private static boolean follows(Reading before, Reading now) {
    double joules = now.value - before.value;
    return joules > 0 && joules < IMPOSSIBLE_WATTS * (double) (now.timeNs - before.timeNs) / 1e9;
  }
}
