package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Device;

/** One maker's way to its sensors. It loads no native code before the first {@link #open}. */
public interface SensorDriver {
  /** Whether this is the driver to ask. Called on any thread, and decides from the record alone. */
  boolean serves(Device device);

  Sensor open(Device device) throws SensorException;

  /** Releases whatever {@link #open} took. The sensors are of no use afterwards. */
  default void close() {}
}
