package dev.gpuagent.model;

/** One fact of a recording. Events arrive roughly, but not strictly, in order of time. */
public sealed interface Event
    permits Call,
        CallTotals,
        DeviceBusy,
        DeviceFound,
        GcPause,
        InstanceTotals,
        Loss,
        MemoryLevel,
        TimelineGap,
        OperationTotals,
        RangeInstance,
        RangeSpan,
        SensorInfo,
        SensorSample,
        StackSample,
        StoredEnergy,
        UnattributedWork {}
