package dev.gpuagent.analysis;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Labelled;
import dev.gpuagent.model.OperationKind;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What takes most of a run's time, from the first GPU call on.
 *
 * @param busyShare of that time, over all devices
 * @param kernelShare the same for the kernel
 * @param kernel the costliest row of the kernel that bounds it
 * @param idleNs the time without work on the device
 * @param causes their parts in that, the largest first; empty if none is known
 */
public record Bound(
    Kind kind,
    double busyShare,
    double kernelShare,
    @Nullable SiteRow kernel,
    long idleNs,
    List<Part> causes) {
  /** One kernel, all of them, the device's other work, or what keeps the device idle. */
  public enum Kind implements Labelled {
    KERNEL,
    KERNELS,
    COPIES,
    HOST
  }

  /** One cause's idle time. */
  public record Part(IdleTime.Cause cause, long nanoseconds) {}

  private static final double MOST = 0.5;

  /** Null if no work was timed. */
  public static @Nullable Bound of(Profile run) {
    long busyNs = run.devices().stream().mapToLong(DeviceSummary::busyNs).sum();
    if (busyNs == 0 || run.gpuNs() == 0) {
      return null;
    }
    long idleNs = run.hasWholeTimeline() ? run.idleNs() : run.allIdleNs();
    List<Part> causes = causesOf(run, idleNs);
    // Where processes share a device, one's idle time may be another's work.
    long allNs = Math.min(busyNs + idleNs, run.devices().size() * run.wallNs());
    double busyShare = (double) busyNs / (double) Math.max(busyNs, allNs);
    if (busyShare < MOST) {
      return new Bound(Kind.HOST, busyShare, 0, null, idleNs, causes);
    }
    // Operations that overlap share the busy time out.
    double sharePerNs = busyShare / run.gpuNs();
    List<SiteRow> kernels =
        run.sites().stream().filter(row -> row.label().kind() == OperationKind.KERNEL).toList();
    Map<String, Long> byName =
        kernels.stream()
            .collect(
                groupingBy(
                    row -> row.label().name(),
                    LinkedHashMap::new,
                    summingLong(row -> row.totals().gpuNs())));
    long kernelsNs = byName.values().stream().reduce(0L, Long::sum);
    if (kernelsNs < MOST * run.gpuNs()) {
      return new Bound(Kind.COPIES, busyShare, 0, null, idleNs, causes);
    }
    Map.Entry<String, Long> top = Collections.max(byName.entrySet(), Map.Entry.comparingByValue());
    SiteRow row =
        kernels.stream()
            .filter(each -> each.label().name().equals(top.getKey()))
            .findFirst()
            .orElseThrow();
    return sharePerNs * top.getValue() > MOST && row.isOneKernel()
        ? new Bound(Kind.KERNEL, busyShare, sharePerNs * top.getValue(), row, idleNs, causes)
        : new Bound(Kind.KERNELS, busyShare, 0, null, idleNs, causes);
  }

  /** That of what bounds the run. */
  public double share() {
    return kind == Kind.HOST ? 1 - busyShare : kind == Kind.KERNEL ? kernelShare : busyShare;
  }

  /** Start-up is seen whole. What was seen of the rest speaks for all of it. */
  private static List<Part> causesOf(Profile run, long idleNs) {
    long seenLaterNs = run.idleNs() - run.startUpNs();
    long laterNs = idleNs - run.startUpNs();
    if (seenLaterNs == 0 && laterNs > 0) {
      return List.of();
    }
    double scale = (double) laterNs / Math.max(1, seenLaterNs);
    Map<IdleTime.Cause, Long> causes = new EnumMap<>(IdleTime.Cause.class);
    for (IdleTime idle : run.idle()) {
      long ns = Math.round((idle.reason().startUp() ? 1 : scale) * idle.nanoseconds());
      causes.merge(idle.reason().cause(), ns, Long::sum);
    }
    return causes.entrySet().stream()
        .map(each -> new Part(each.getKey(), each.getValue()))
        .sorted(Comparator.comparingLong(Part::nanoseconds).reversed())
        .toList();
  }
}
