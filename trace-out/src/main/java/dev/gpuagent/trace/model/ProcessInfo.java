package dev.gpuagent.trace.model;

/**
 * The process that a part of a recording comes from.
 *
 * @param key random, and the same in every part of one recording
 * @param part counts the recording's files from 0
 * @param startNs when this part began
 * @param wallClockOffsetNs turns an event's time into nanoseconds since 1970, when added
 */
public record ProcessInfo(
    long key,
    int part,
    int pid,
    String host,
    String name,
    String agentVersion,
    long startNs,
    long wallClockOffsetNs,
    SiteRules rules) {

  public ProcessInfo nextPart(long nowNs) {
    return new ProcessInfo(
        key, part + 1, pid, host, name, agentVersion, nowNs, wallClockOffsetNs, rules);
  }

  public long wallClockStartNs() {
    return startNs + wallClockOffsetNs;
  }
}
