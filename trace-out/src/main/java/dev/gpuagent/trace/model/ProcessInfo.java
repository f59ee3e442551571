package dev.gpuagent.trace.model;

/**
 * The process that a trace file comes from.
 *
 * @param key random, and the same in every file of one recording
 * @param startNs when the recording began
 * @param wallClockNs the same moment, in nanoseconds since 1970
 */
public record ProcessInfo(
    long key,
    int pid,
    String host,
    String name,
    String agentVersion,
    long startNs,
    long wallClockNs,
    SiteRules rules) {}
