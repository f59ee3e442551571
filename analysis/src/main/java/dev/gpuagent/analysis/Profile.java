package dev.gpuagent.analysis;

import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The result of an analysis.
 *
 * @param complete whether every operation is in the figures
 * @param folded the kinds of detail that were given up in part, to keep to a limit of memory
 * @param sites the costliest first, as for the other lists that have a cost
 * @param shortNames of the kernels of all sites
 * @param omitted the operations that are in the totals but not on the timeline
 * @param withoutTimeline the times of which a recording has kept only totals, to stay in its limit
 * @param diagnosed the operations that findings and the causes of idle time rest on
 * @param unseenNs the wall time of the recordings that have most of their work not on the timeline
 * @param cutsInstances whether the window cuts through instances of which only totals were kept
 * @param wallNs from the first call to the last call or operation
 * @param rules the prefixes that chose the call sites
 * @param unmatchedApp the prefixes of {@code app} that no call site is under
 */
public record Profile(
    boolean complete,
    int processes,
    List<DeviceSummary> devices,
    List<SiteRow> sites,
    ShortNames shortNames,
    List<String> folded,
    List<Missing> missing,
    List<Failure> failures,
    long omitted,
    List<Window> withoutTimeline,
    long diagnosed,
    long unseenNs,
    List<IdleTime> idle,
    List<Finding> findings,
    List<String> unmatchedApp,
    List<String> programs,
    Window window,
    boolean cutsInstances,
    long wallNs,
    List<CallRow> calls,
    Memory memory,
    List<InstanceRow> instances,
    SiteRules rules,
    @Nullable Helper helper) {

  /** Operations that were not timed or not recorded, for one reason. */
  public record Missing(Loss.Kind kind, String reason, long count) {}

  /** Calls from one line that failed in one way. */
  public record Failure(@Nullable String site, String call, String error, long count) {}

  public long count(Loss.Kind kind) {
    return missing.stream().filter(entry -> entry.kind == kind).mapToLong(Missing::count).sum();
  }

  /** How many operations are counted, but in no figure. */
  public long notMeasured() {
    return count(Loss.Kind.UNTIMED) + count(Loss.Kind.DROPPED);
  }

  /** Why it is not complete. Empty if it is, or if a trace was cut with no reason known. */
  public List<String> faults() {
    return missing.stream()
        .filter(entry -> entry.kind == Loss.Kind.FAULT)
        .map(Missing::reason)
        .toList();
  }

  /** Whether the window cuts through a time of which only totals were kept. */
  public boolean isEstimated() {
    return cutsInstances
        || withoutTimeline.stream()
            .anyMatch(
                span ->
                    LongStream.of(window.fromNs(), window.toNs())
                        .anyMatch(edgeNs -> edgeNs > span.fromNs() && edgeNs < span.toNs()));
  }

  public long operations() {
    return sites.stream().mapToLong(row -> row.totals().count()).sum();
  }

  /** Whether findings and the causes of idle time rest on every operation. */
  public boolean hasWholeTimeline() {
    return diagnosed >= operations();
  }

  public long gpuNs() {
    return sites.stream().mapToLong(row -> row.totals().gpuNs()).sum();
  }

  public boolean hasEnergy() {
    return devices.stream().anyMatch(device -> device.energy() != null);
  }

  public List<Group> groups(Grouping grouping) {
    return Groups.of(grouping, sites, rules);
  }

  public List<EnergyGroup> energyGroups() {
    return EnergyGroup.among(sites);
  }

  /** The host's time inside calls to the bindings. */
  public long callsNs() {
    return calls.stream().mapToLong(CallRow::hostNs).sum();
  }

  /** The idle time before the first operation. */
  public long startUpNs() {
    return idle.stream()
        .filter(time -> time.reason().startUp())
        .mapToLong(IdleTime::nanoseconds)
        .sum();
  }

  /** With what the timeline lacks. */
  public long allIdleNs() {
    return startUpNs()
        + devices.stream().mapToLong(device -> device.spanNs() - device.busyNs()).sum();
  }

  /** The idle time whose causes are known from the timeline. */
  public long idleNs() {
    return idle.stream().mapToLong(IdleTime::nanoseconds).sum();
  }
}
