package dev.gpuagent.trace.model;

/** One raw reading of a device's sensor. */
public record SensorSample(Device device, long timeNs, Quantity quantity, double value)
    implements Event {}
