package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * The process that a part of a recording comes from.
 *
 * @param key random, and the same in every part of one recording
 * @param part counts the recording's files from 0
 * @param startNs when this part began
 * @param wallClockOffsetNs turns an event's time into nanoseconds since 1970, when added
 * @param mergeShiftNs what merging has added to its times; null outside a merged trace
 * @param folded null unless the part holds the totals of parts whose timeline is gone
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
    SiteRules rules,
    @Nullable Long mergeShiftNs,
    @Nullable Folded folded) {

  /** It stands for all parts from its own number to {@code lastPart}, which lasted so long. */
  public record Folded(int lastPart, long spanNs) {}

  /** As the agent records it. */
  public ProcessInfo(
      long key,
      int part,
      int pid,
      String host,
      String name,
      String agentVersion,
      long startNs,
      long wallClockOffsetNs,
      SiteRules rules) {
    this(key, part, pid, host, name, agentVersion, startNs, wallClockOffsetNs, rules, null, null);
  }

  public ProcessInfo nextPart(long nowNs) {
    return new ProcessInfo(
        key, part + 1, pid, host, name, agentVersion, nowNs, wallClockOffsetNs, rules);
  }

  /** As a merged trace holds it, whose clock has this offset. */
  public ProcessInfo merged(long shiftNs, long commonOffsetNs) {
    return new ProcessInfo(
        key,
        part,
        pid,
        host,
        name,
        agentVersion,
        startNs + shiftNs,
        commonOffsetNs,
        rules,
        shiftSoFarNs() + shiftNs,
        folded);
  }

  /** As the part that stands for all from this one to {@code lastPart}. */
  public ProcessInfo foldedThrough(int lastPart, long endNs) {
    return new ProcessInfo(
        key,
        part,
        pid,
        host,
        name,
        agentVersion,
        startNs,
        wallClockOffsetNs,
        rules,
        mergeShiftNs,
        new Folded(lastPart, endNs - startNs));
  }

  /** The number of the last part that it stands for. */
  public int lastPart() {
    return folded == null ? part : folded.lastPart;
  }

  /** The time until which its timeline is gone: its start, unless it is folded. */
  public long foldedUntilNs() {
    return folded == null ? startNs : startNs + folded.spanNs;
  }

  long shiftSoFarNs() {
    return mergeShiftNs == null ? 0 : mergeShiftNs;
  }

  public long wallClockStartNs() {
    return startNs + wallClockOffsetNs;
  }
}
