package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.util.List;
import java.util.Map;

/** Decides when one sensor is read, and what time a reading has. */
interface Watch {
  /** What the sensor showed at one time. */
  record Reading(long timeNs, Map<Quantity, Double> values) {}

  /** So many reads in a row may fail. */
  int MAX_FAILURES = 12;

  /** When {@link #poll} should next be called. */
  long dueNs();

  /** Returns the readings that this poll completed, oldest first; usually none. */
  List<Reading> poll() throws SensorException;

  /** Whether there is a first reading, though it may still wait for its time to be known. */
  boolean started();
}
