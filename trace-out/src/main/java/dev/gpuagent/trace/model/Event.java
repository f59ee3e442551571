package dev.gpuagent.trace.model;

/** One fact of a recording. Events arrive roughly, but not strictly, in order of time. */
public sealed interface Event
    permits Call,
        DeviceFound,
        GcPause,
        Loss,
        MemoryLevel,
        RangeSpan,
        SensorInfo,
        SensorSample,
        UnattributedWork {}
