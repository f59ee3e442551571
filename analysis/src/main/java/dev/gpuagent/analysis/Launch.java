package dev.gpuagent.analysis;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Multiprocessor;
import dev.gpuagent.model.Occupancy;
import org.jspecify.annotations.Nullable;

/**
 * The geometry that took the most of a row's time.
 *
 * @param device the one on which it took the most
 * @param share of the row's time
 */
public record Launch(Geometry geometry, Device device, double share) {
  public @Nullable Occupancy occupancy() {
    return Occupancy.of(geometry, Multiprocessor.of(device));
  }

  public @Nullable Double waves() {
    Occupancy occupancy = occupancy();
    return occupancy == null ? null : occupancy.waves(geometry.grid(), device);
  }
}
