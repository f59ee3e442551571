package dev.gpuagent.trace.model;

/** The joules that one call path spent on one kind of work. The path is empty if unattributed. */
public record EnergyCharge(
    Device device,
    CallPath path,
    OperationKind kind,
    String name,
    double joules,
    double errorJoules) {}
