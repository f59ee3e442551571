package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.util.Set;

/** One device's sensor. Only the sampler's thread uses it. */
public interface Sensor {
  /**
   * What is known of a sensor's timing beforehand.
   *
   * @param tickNs about how often its values change; 0 if they do so all the time
   * @param instantWindowNs the time over which instant power averages; 0 if unknown
   * @param averageWindowNs the same for average power
   */
  record Cadence(long tickNs, long instantWindowNs, long averageWindowNs) {}

  /** Where a window is unknown, the fit searches for it. */
  default Cadence cadence() {
    return new Cadence(0, 0, 0);
  }

  Set<Quantity> quantities();

  /** The latest value, in the quantity's unit. Reading energy may take milliseconds. */
  double read(Quantity quantity) throws SensorException;
}
