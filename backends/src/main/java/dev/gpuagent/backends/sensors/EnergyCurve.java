package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.SensorPoller.Reading;
import dev.gpuagent.model.EnergyStep;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * A device's joules so far. It keeps no history: each mark is told the totals at its own instant.
 */
final class EnergyCurve {
  enum State {
    OPENING,
    READING,
    SILENT
  }

  private final PowerIntegrator integrator = new PowerIntegrator();

  /** Weak, as no reading may ever come to empty it. */
  private final Set<EnergyMark> waiting = Collections.newSetFromMap(new WeakHashMap<>());

  private final LongSupplier clock;
  private State state = State.OPENING;
  private double joules;
  private long measuredNs;
  private long readNs = Long.MIN_VALUE;

  EnergyCurve(LongSupplier clock) {
    this.clock = clock;
  }

  synchronized EnergyMark mark(long deadlineNanos) {
    await(() -> state != State.OPENING, deadlineNanos);
    EnergyMark mark = new EnergyMark(this, clock.getAsLong());
    waiting.add(mark);
    return mark;
  }

  /** Nobody waits for a sensor that is silent. */
  synchronized void become(State next) {
    if (state != next) {
      state = next;
      notifyAll();
    }
  }

  synchronized void add(Reading reading) {
    for (Quantity source : PowerIntegrator.SOURCES) {
      EnergyStep step =
          integrator.add(
              source, reading.timeNs(), reading.values().getOrDefault(source, Double.NaN));
      if (step != null) {
        add(step);
      }
    }
    readNs = reading.timeNs();
    notifyAll();
  }

  private void add(EnergyStep step) {
    for (EnergyMark mark : waiting) {
      long beforeNs = Math.max(0, mark.timeNs - step.startNs());
      mark.joules = joules + step.watts() * (double) beforeNs / 1e9;
      mark.measuredNs = measuredNs + beforeNs;
    }
    waiting.removeIf(mark -> mark.timeNs <= step.endNs());
    joules += step.joules();
    measuredNs += step.lengthNs();
  }

  synchronized boolean isSilentOrPast(long timeNs) {
    return state == State.SILENT || readNs >= timeNs;
  }

  /** Whether the mark has been told its totals. */
  synchronized boolean awaitPassing(EnergyMark mark, long deadlineNanos) {
    await(() -> !waiting.contains(mark), deadlineNanos);
    return !waiting.contains(mark);
  }

  private synchronized void await(BooleanSupplier condition, long deadlineNanos) {
    try {
      while (state != State.SILENT
          && !condition.getAsBoolean()
          && deadlineNanos - clock.getAsLong() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - clock.getAsLong());
      }
    } catch (InterruptedException e) {
      // The thread is the application's, and so is the interrupt.
      Thread.currentThread().interrupt();
    }
  }
}
