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
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import dev.gpuagent.model.totals.Holdings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the lines of one process whose memory keeps growing, or waits for the collector. */
public final class Leaks {
  private static final long MINOR_BYTES = 1 << 20;

  /** The collector does free these, so they matter only if they pile up. */
  private static final long MINOR_WAITING_BYTES = 64 << 20;

  private static final int COLLECTED = 8;
  private static final int CALLERS = 5;
  private static final String CLOSE =
      "Close each one when its work is done, as with try-with-resources. Else %s frees it only"
          + " after the garbage collector has found it, and a full device starts no collection.";

  private final SiteRules rules;
  private final List<Holder> holders;
  private final long endLaunches;
  private final Function<Device, @Nullable Long> freeBytes;

  private Leaks(Holdings holdings, SiteRules rules, Function<Device, @Nullable Long> freeBytes) {
    this.rules = rules;
    this.freeBytes = freeBytes;
    holders = holdings.all().stream().map(series -> series.get(0).holder()).toList();
    endLaunches =
        holdings.all().stream().mapToLong(series -> Trend.last(series).launches()).max().orElse(0);
  }

  /** The largest first. The function tells how much of a device is free at the end, if it can. */
  public static List<Finding> in(
      Holdings holdings, SiteRules rules, Function<Device, @Nullable Long> freeBytes) {
    Leaks leaks = new Leaks(holdings, rules, freeBytes);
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
    Trend trend = trendOf(line);
    Trend.Growth growth = growthOf(line);
    Buffers collected =
        line.stream()
            .map(series -> Trend.last(series).collected())
            .reduce(Buffers.NONE, Buffers::plus);
    Holder holder = line.get(0).get(0).holder();
    if (growth != null) {
      List<CallPath> paths = growingPaths(line, growth);
      return finding(
          paths,
          grew(holder, trend.live(), growth),
          adviceFor(paths.get(0), collected.count() > 0),
          trend.live().bytes() < MINOR_BYTES);
    } else if (collected.count() < COLLECTED) {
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

  /** Others of the line's stacks may hide one that grows, or give it what they held. */
  private Trend.@Nullable Growth growthOf(List<List<Holding>> line) {
    Trend whole = trendOf(line);
    Trend.Growth growth = whole.growth();
    if (growth != null || line.size() == 1) {
      return growth;
    }
    growth =
        trendOf(line.stream().filter(stack -> trendOf(List.of(stack)).growth() != null).toList())
            .growth();
    return growth != null && whole.gainSince(growth.fromLaunches()) >= growth.bytes()
        ? growth
        : null;
  }

  private String grew(Holder holder, Buffers live, Trend.Growth growth) {
    double bytesPerSecond = 1e9 * (double) growth.bytes() / (double) growth.nanoseconds();
    String pool = Frameworks.poolOf(holder, holders);
    Long free =
        holder.kind().total() == MemoryKind.DEVICE ? freeBytes.apply(holder.device()) : null;
    return "%s (%s)%s allocated here %s still held at the end, and that kept growing by %s."
            .formatted(
                Text.counted(live.count(), "buffer", "buffers"),
                bytes(live.bytes()),
                holder.kind() == MemoryKind.DEVICE
                    ? ""
                    : " of " + holder.kind().label() + " memory",
                live.count() == 1 ? "was" : "were",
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

  /** Those that gained the most first. One that others share the line with may be innocent. */
  private List<CallPath> growingPaths(List<List<Holding>> line, Trend.Growth growth) {
    Map<CallPath, Long> gains = new LinkedHashMap<>();
    for (List<Holding> series : line) {
      long gain = trendOf(List.of(series)).gainSince(growth.fromLaunches());
      gains.merge(series.get(0).holder().path(), gain, Long::sum);
    }
    long most = gains.values().stream().max(Long::compare).orElse(0L);
    return gains.keySet().stream()
        .filter(path -> gains.getOrDefault(path, 0L) >= most / 10)
        .sorted(Comparator.comparingLong(path -> -gains.getOrDefault(path, 0L)))
        .toList();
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
