package dev.gpuagent.analysis.findings;

import static dev.gpuagent.model.Units.bytes;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Frameworks;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import dev.gpuagent.model.totals.Holdings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the lines of one process whose memory keeps growing, or waits for the collector. */
public final class Leaks {
  private static final long MINOR_BYTES = 1 << 20;

  /** The collector does free these, so they matter only if they pile up. */
  private static final long MINOR_WAITING_BYTES = 64 << 20;

  private static final int COLLECTED = 8;
  private static final int CALLERS = 5;

  /** A program may tidy up in this last part of its launches. */
  private static final int TIDYING_PART = 64;

  private static final String CLOSE =
      "Close each one when its work is done, as with try-with-resources. Else %s frees it only"
          + " after the garbage collector has found it, and a full device starts no collection.";

  private final SiteRules rules;
  private final List<Holder> holders;
  private final long endLaunches;
  private final Collection<OutOfMemory> failures;
  private final FreeBytes freeBytes;

  /** Tells how much of a device is free, if it can. */
  public interface FreeBytes {
    @Nullable Long apply(Device device, boolean atItsPeak);
  }

  /** A line's memory until some moment, and what was free then. */
  private record Ending(Trend trend, String when, @Nullable Long freeBytes) {}

  private Leaks(
      Holdings holdings, Collection<OutOfMemory> failures, SiteRules rules, FreeBytes freeBytes) {
    this.failures = failures;
    this.rules = rules;
    this.freeBytes = freeBytes;
    holders = holdings.all().stream().map(series -> series.get(0).holder()).toList();
    endLaunches =
        holdings.all().stream().mapToLong(series -> Trend.last(series).launches()).max().orElse(0);
  }

  /** The largest first. */
  public static List<Finding> in(
      Holdings holdings, Collection<OutOfMemory> failures, SiteRules rules, FreeBytes freeBytes) {
    Leaks leaks = new Leaks(holdings, failures, rules, freeBytes);
    return holdings.all().stream()
        .filter(series -> series.get(0).holder().scope() == Holder.Scope.STACK)
        .collect(
            groupingBy(series -> series.get(0).holder().line(rules), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .sorted(Comparator.comparingLong(line -> -leaks.trendOf(line).live().bytes()))
        .map(leaks::judge)
        .filter(Objects::nonNull)
        .toList();
  }

  private @Nullable Finding judge(List<List<Holding>> line) {
    Buffers collected =
        line.stream()
            .map(series -> Trend.last(series).collected())
            .reduce(Buffers.NONE, Buffers::plus);
    Holder holder = line.get(0).get(0).holder();
    for (Ending ending : endingsOf(trendOf(line), holder)) {
      Trend.Growth growth = ending.trend.growth();
      if (growth != null) {
        List<CallPath> paths = ending.trend.growingPaths(growth);
        return finding(
            paths,
            grew(holder, ending, growth),
            adviceFor(paths.get(0), collected.count() > 0),
            ending.trend.live().bytes() < MINOR_BYTES);
      }
    }
    if (collected.count() < COLLECTED) {
      return null;
    }
    long peakBytes =
        line.stream().mapToLong(series -> Holdings.whole(series).peakBytes()).max().orElse(0);
    String evidence =
        "%s buffers (%s) allocated here were never closed, and waited for the garbage collector. The line held up to %s."
            .formatted(collected.count(), bytes(collected.bytes()), bytes(peakBytes));
    return finding(
        List.of(holder.path()),
        evidence,
        adviceFor(holder.path(), true),
        peakBytes < MINOR_WAITING_BYTES);
  }

  /**
   * Growth need not last through the program's tidying up, nor beyond a full device. A cache,
   * unlike a leak, grows on after a failure or makes room.
   */
  private List<Ending> endingsOf(Trend whole, Holder holder) {
    Trend working = whole.until(endLaunches - endLaunches / TIDYING_PART - 1);
    long heldBytes = Math.max(whole.live().bytes(), working.live().bytes());
    List<Ending> endings = new ArrayList<>();
    for (OutOfMemory failure : failures) {
      Trend before = whole.until(failure.launches());
      if (failure.device().equals(holder.device())
          && failure.kind() == holder.kind().total()
          && Math.abs(heldBytes - before.live().bytes()) <= before.live().bytes() / 10
          && !working.releasesSince((failure.launches() + endLaunches) / 2)) {
        endings.add(new Ending(before, "held when the memory ran out", null));
      }
    }
    endings.add(
        new Ending(whole, "still held at the end", freeBytes.apply(holder.device(), false)));
    Trend.Growth untidied =
        2 * whole.live().bytes() < working.live().bytes() ? working.growth() : null;
    // A short job may keep all until its end. A long one that does would have filled the device.
    if (untidied != null && untidied.isLong()) {
      endings.add(
          new Ending(
              working, "held until the work was over", freeBytes.apply(holder.device(), true)));
    }
    return endings;
  }

  private String grew(Holder holder, Ending ending, Trend.Growth growth) {
    double bytesPerSecond = 1e9 * (double) growth.bytes() / (double) growth.nanoseconds();
    Buffers live = ending.trend.live();
    String pool = Frameworks.poolOf(holder, holders);
    Long free = holder.kind().total() == MemoryKind.DEVICE ? ending.freeBytes : null;
    return "%s (%s)%s allocated here %s %s, and that kept growing by %s."
            .formatted(
                Text.counted(live.count(), "buffer", "buffers"),
                bytes(live.bytes()),
                holder.kind() == MemoryKind.DEVICE
                    ? ""
                    : " of " + holder.kind().label() + " memory",
                live.count() == 1 ? "was" : "were",
                ending.when,
                rate(bytesPerSecond))
        + (free == null
            ? ""
            : " At that rate the device is full in "
                + Units.longTime(1e9 * (double) free / bytesPerSecond)
                + ".")
        + (pool == null
            ? ""
            : " The line made the pool of " + pool + " grow, which hides what fills it.");
  }

  private static String rate(double bytesPerSecond) {
    if (bytesPerSecond >= MINOR_BYTES) {
      return bytes(Math.round(bytesPerSecond)) + " a second";
    }
    return 60 * bytesPerSecond >= MINOR_BYTES
        ? bytes(Math.round(60 * bytesPerSecond)) + " a minute"
        : bytes(Math.round(3600 * bytesPerSecond)) + " an hour";
  }

  private String adviceFor(CallPath path, boolean wasCollected) {
    String collector = Frameworks.collectorIn(path);
    String entry = Place.of(path, rules).entry();
    if (collector != null || wasCollected) {
      return CLOSE.formatted(collector != null ? collector : "a cleaner");
    }
    return entry == null
        ? Rule.LEAKED_MEMORY.advice
        : Objects.requireNonNull(Rule.LEAKED_MEMORY.libraryAdvice).formatted(entry);
  }

  private Finding finding(List<CallPath> paths, String evidence, String advice, boolean minor) {
    String site = rules.siteOf(paths.get(0));
    List<Finding.Line> lines = new ArrayList<>();
    Stream.ofNullable(site).forEach(own -> lines.add(new Finding.Line(own, 0, "")));
    paths.stream()
        .flatMap(this::callerIn)
        .distinct()
        .limit(CALLERS)
        .forEach(caller -> lines.add(new Finding.Line(caller.toString(), 0, "leads there")));
    return new Finding(
        Rule.LEAKED_MEMORY.label(), site, 0, false, evidence, advice, lines, minor, null);
  }

  private Stream<Frame> callerIn(CallPath path) {
    int after = path.inside(rules.callSite(path)).size() + 1;
    return path.frames().stream().skip(after).filter(rules::isProgram).limit(1);
  }

  private Trend trendOf(List<List<Holding>> stacks) {
    return new Trend(stacks, endLaunches);
  }
}
