package dev.gpuagent.model;

/**
 * A queue or stream. The name is unique on its device.
 *
 * @param api as Perfetto spells it
 */
public record DeviceQueue(Device device, String api, String name) {}
