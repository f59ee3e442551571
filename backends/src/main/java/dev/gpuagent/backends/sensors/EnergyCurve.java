package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.Watch.Reading;
import dev.gpuagent.model.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A device's joules over time. It keeps no history: each mark holds the points around itself. */
final class EnergyCurve {
  private record Point(long timeNs, double joules) {}

  /** The points around the marks taken between two readings. */
  static final class Piece {
    private final List<Point> points = new ArrayList<>(3);
    private long latestMarkNs;
  }

  private final LongSupplier clock;
  private final List<Piece> unfinished = new ArrayList<>();
  private @Nullable Piece current;
  private @Nullable Point last;
  private boolean started;
  private boolean ended;

  EnergyCurve(LongSupplier clock) {
    this.clock = clock;
  }

  synchronized EnergyMark mark(long deadlineNanos) {
    await(() -> started, deadlineNanos);
    if (current == null) {
      current = new Piece();
      if (last != null) {
        current.points.add(last);
      }
      unfinished.add(current);
    }
    current.latestMarkNs = clock.getAsLong();
    return new EnergyMark(this, current, current.latestMarkNs);
  }

  /** From now on, every instant will lie between two readings. */
  synchronized void start() {
    if (!started) {
      started = true;
      notifyAll();
    }
  }

  synchronized void add(Reading reading) throws SensorException {
    Map<Quantity, Double> values = reading.values();
    Double joules = values.get(Quantity.ENERGY);
    if (joules == null) {
      double watts =
          values.getOrDefault(
              Quantity.INSTANT_POWER, values.getOrDefault(Quantity.AVERAGE_POWER, 0.0));
      joules =
          last == null ? 0 : last.joules + watts * (double) (reading.timeNs() - last.timeNs) / 1e9;
    } else if (last != null && joules < last.joules) {
      throw new SensorException("the energy counter was reset");
    }
    last = new Point(reading.timeNs(), joules);
    for (Piece piece : unfinished) {
      piece.points.add(last);
    }
    unfinished.removeIf(piece -> piece.latestMarkNs <= reading.timeNs());
    current = null;
    notifyAll();
  }

  synchronized boolean endedOrCovers(long timeNs) {
    return ended || (last != null && last.timeNs >= timeNs);
  }

  synchronized void end() {
    ended = true;
    notifyAll();
  }

  /** NaN if no readings enclose the instant. */
  synchronized double joulesAt(Piece piece, long timeNs, long deadlineNanos) {
    await(() -> endedOrCovers(timeNs), deadlineNanos);
    for (int i = 1; i < piece.points.size(); i++) {
      Point from = piece.points.get(i - 1);
      Point to = piece.points.get(i);
      if (from.timeNs <= timeNs && timeNs <= to.timeNs) {
        double part = (double) (timeNs - from.timeNs) / (double) (to.timeNs - from.timeNs);
        return from.joules + part * (to.joules - from.joules);
      }
    }
    return Double.NaN;
  }

  private synchronized void await(BooleanSupplier condition, long deadlineNanos) {
    try {
      while (!ended && !condition.getAsBoolean() && deadlineNanos - clock.getAsLong() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - clock.getAsLong());
      }
    } catch (InterruptedException e) {
      // The thread is the application's, and so is the interrupt.
      Thread.currentThread().interrupt();
    }
  }
}
