package dev.gpuagent.backends;

import dev.gpuagent.backends.host.Log;
import dev.gpuagent.backends.nvml.NvmlDriver;
import dev.gpuagent.backends.sensor.EnergyMark;
import dev.gpuagent.backends.sensor.Sampler;
import dev.gpuagent.trace.model.Api;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.SensorInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Numbers the devices of one recording, and has the sensors of the used ones read. */
public final class Devices {
  private final List<Device> all = new CopyOnWriteArrayList<>();
  private final List<Api> foundThrough = new ArrayList<>();
  private final Set<Device> used = ConcurrentHashMap.newKeySet();
  private final Inbox inbox;
  private final @Nullable Sampler sampler;

  Devices(Inbox inbox, boolean energy, Log log) {
    this.inbox = inbox;
    this.sampler = energy ? new Sampler(inbox::offer, log, List.of(new NvmlDriver())) : null;
  }

  /** Gives a device its id. One that the other API has shown already keeps the id it has. */
  public synchronized Device register(Device found, Api api) {
    for (Device known : all) {
      if (foundThrough.get(known.id()) != api
          && found.uuid() != null
          && found.uuid().equals(known.uuid())) {
        return known;
      }
    }
    Device device = found.withId(all.size());
    foundThrough.add(api);
    all.add(device);
    return device;
  }

  public void use(Device device) {
    if (used.contains(device) || !used.add(device)) {
      return;
    }
    if (sampler == null) {
      inbox.offer(
          new SensorInfo(device, System.nanoTime(), 0, 0, "it was turned off with energy=off"));
    } else {
      sampler.watch(device);
    }
  }

  List<Device> all() {
    return all;
  }

  Set<Device> used() {
    return used;
  }

  @Nullable EnergyMark mark(Device device, long deadlineNs) {
    return sampler == null ? null : sampler.mark(device, deadlineNs);
  }

  void close(long deadlineNs) {
    if (sampler != null) {
      sampler.close(deadlineNs);
    }
  }
}
