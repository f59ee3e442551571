package dev.gpuagent.analysis;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Frameworks;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.totals.Holdings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Adds the held memory of all recordings up by call site, range and stack. */
final class MemoryRows {
  private final Map<DeviceTotals, String> deviceNames;
  private final boolean isWindowed;
  private final Map<MemoryRow.Label, MemoryRow> lines = new LinkedHashMap<>();
  private final Map<MemoryRow.Label, MemoryRow> ranges = new LinkedHashMap<>();
  private final Map<List<?>, Memory.Stack> stacks = new LinkedHashMap<>();
  private final List<Memory.Failure> failures = new ArrayList<>();
  private List<Memory.Share> atPeak = List.of();

  private MemoryRows(Map<DeviceTotals, String> deviceNames, boolean isWindowed) {
    this.deviceNames = deviceNames;
    this.isWindowed = isWindowed;
  }

  static Memory of(List<RecordingTotals> all, Map<DeviceTotals, String> names, Window window) {
    MemoryRows rows = new MemoryRows(names, !window.isAll());
    // A recording that lacks a file comes in pieces, and each tells all that is held.
    Map<Long, RecordingTotals> latest = new HashMap<>();
    all.stream()
        .filter(recording -> !recording.table.holdings().all().isEmpty())
        .forEach(recording -> latest.put(recording.process.key(), recording));
    all.forEach(each -> rows.new Adding(each, each.equals(latest.get(each.process.key()))).add());
    return new Memory(
        largestFirst(rows.lines.values(), MemoryRow::peakBytes),
        largestFirst(rows.ranges.values(), MemoryRow::peakBytes),
        largestFirst(rows.stacks.values(), stack -> stack.atPeak().bytes()),
        rows.atPeak,
        rows.failures);
  }

  /** Of one recording. */
  private final class Adding {
    private final RecordingTotals recording;
    private final boolean isLatest;
    private final Map<Holder, Holding> wholes = new LinkedHashMap<>();
    private final List<Holding> ofStacks;
    private final Map<Holder, Long> stacksByLine;

    Adding(RecordingTotals recording, boolean isLatest) {
      this.recording = recording;
      this.isLatest = isLatest;
      for (List<Holding> series : recording.table.holdings().all()) {
        wholes.put(series.get(0).holder(), Holdings.whole(series));
      }
      ofStacks = in(Holder.Scope.STACK);
      stacksByLine = byRecordedLine(ofStacks);
    }

    void add() {
      Map<MemoryRow.Label, List<Holding>> byLine = new LinkedHashMap<>();
      Map<@Nullable String, Memory.Share> shares = new LinkedHashMap<>();
      for (Holding stack : ofStacks) {
        Holder holder = stack.holder();
        String site = recording.rules.siteOf(holder.path());
        byLine.computeIfAbsent(label(site, holder), unused -> new ArrayList<>()).add(stack);
        if (holder.kind().total() == MemoryKind.DEVICE && stack.atPeak().count() > 0) {
          shares.merge(
              site,
              new Memory.Share(site, stack.atPeak()),
              (some, more) -> new Memory.Share(site, some.buffers().plus(more.buffers())));
        }
        if (isLatest) {
          addStack(stack);
        }
      }
      byLine.forEach((label, members) -> lines.merge(label, line(label, members), MemoryRow::plus));
      for (Holding range : in(Holder.Scope.RANGE)) {
        String name = RangePaths.shown(Objects.toString(range.holder().range(), ""));
        MemoryRow row =
            new MemoryRow(
                label(name, range.holder()), live(range), range.peakBytes(), isWindowed, null);
        ranges.merge(row.label(), row, MemoryRow::plus);
      }
      if (bytesOf(shares.values()) > bytesOf(atPeak)) {
        atPeak = largestFirst(shares.values(), share -> share.buffers().bytes());
      }
      recording
          .table
          .failures()
          .forEach(each -> failures.add(0, new Memory.Failure(recording.rules, each)));
    }

    private void addStack(Holding held) {
      Holder holder = held.holder();
      stacks.merge(
          Arrays.asList(holder.path(), holder.kind()),
          new Memory.Stack(holder.path(), holder.kind(), held.atPeak(), held.live()),
          (some, more) ->
              new Memory.Stack(
                  some.path(),
                  some.kind(),
                  some.atPeak().plus(more.atPeak()),
                  some.live().plus(more.live())));
    }

    /** Other rules than the recording's may make lines whose peaks were not kept. */
    private MemoryRow line(MemoryRow.Label label, List<Holding> members) {
      long leastBytes =
          Math.max(
              members.stream().mapToLong(Holding::peakBytes).max().orElse(0),
              Math.max(
                  members.stream().mapToLong(each -> each.live().bytes()).sum(),
                  members.stream().mapToLong(each -> each.atPeak().bytes()).sum()));
      long mostBytes = members.stream().mapToLong(Holding::peakBytes).sum();
      for (Map.Entry<Holder, Long> line : byRecordedLine(members).entrySet()) {
        Holding whole = wholes.get(line.getKey());
        if (whole != null && line.getValue().equals(stacksByLine.get(line.getKey()))) {
          leastBytes = Math.max(leastBytes, whole.peakBytes());
          mostBytes = line.getValue() == members.size() ? whole.peakBytes() : mostBytes;
        }
      }
      return new MemoryRow(
          label,
          members.stream().map(this::live).reduce(Buffers.NONE, Buffers::plus),
          leastBytes,
          isWindowed || leastBytes < mostBytes,
          members.stream()
              .map(each -> Frameworks.poolOf(each.holder(), wholes.keySet()))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null));
    }

    private Map<Holder, Long> byRecordedLine(List<Holding> some) {
      return some.stream()
          .collect(groupingBy(each -> each.holder().line(recording.memoryRules), counting()));
    }

    private List<Holding> in(Holder.Scope scope) {
      return wholes.values().stream().filter(each -> each.holder().scope() == scope).toList();
    }

    private Buffers live(Holding held) {
      return isLatest ? held.live() : Buffers.NONE;
    }

    private MemoryRow.Label label(@Nullable String name, Holder holder) {
      String device =
          holder.device().id() < 0 ? null : deviceNames.get(recording.shared.of(holder.device()));
      return new MemoryRow.Label(name, device, holder.kind());
    }
  }

  private static long bytesOf(Collection<Memory.Share> shares) {
    return shares.stream().mapToLong(share -> share.buffers().bytes()).sum();
  }

  private static <T> List<T> largestFirst(Collection<T> rows, ToLongFunction<T> bytes) {
    return rows.stream().sorted(Comparator.comparingLong(bytes).reversed()).toList();
  }
}
