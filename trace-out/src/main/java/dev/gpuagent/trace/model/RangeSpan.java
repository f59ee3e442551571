package dev.gpuagent.trace.model;

/** A closed range of the {@code api} module. */
public record RangeSpan(JavaThread thread, String name, long startNs, long endNs)
    implements Event {}
