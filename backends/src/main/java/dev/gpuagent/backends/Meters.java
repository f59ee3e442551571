package dev.gpuagent.backends;

import dev.gpuagent.trace.model.Event;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The running meters of the {@code api} module. */
final class Meters {
  /** Past this many, the oldest is taken to be forgotten, and its GPU time is absent. */
  private static final int MAX_RUNNING = 1024;

  private final List<Meter> running = new CopyOnWriteArrayList<>();

  synchronized void add(Meter meter) {
    if (running.size() >= MAX_RUNNING) {
      running.remove(0);
    }
    running.add(meter);
  }

  /** False if the meter has missed some of its work. */
  synchronized boolean remove(Meter meter) {
    return running.remove(meter);
  }

  void observe(Event event) {
    if (!running.isEmpty()) {
      running.forEach(meter -> meter.observe(event));
    }
  }
}
