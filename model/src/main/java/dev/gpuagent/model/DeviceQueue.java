package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * A queue or stream. The name is unique on its device.
 *
 * @param api as Perfetto spells it
 */
public record DeviceQueue(Device device, String api, String name) {
  // A record's own equals and hashCode cost tens of milliseconds to link, on the program's thread.
  @Override
  public int hashCode() {
    return 31 * device.id() + name.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceQueue queue
        && device.equals(queue.device)
        && api.equals(queue.api)
        && name.equals(queue.name);
  }
}
