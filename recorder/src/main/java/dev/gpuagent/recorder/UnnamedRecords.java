package dev.gpuagent.recorder;

import dev.gpuagent.model.RangePaths;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the records of a request back until its name is sure, and then puts that into their ranges.
 * All others wait in line behind them, as findings need their order. Those of a slow request step
 * aside. They take their room from the timeline, and become totals where that is not enough. For
 * the holder of the recorder's lock.
 */
final class UnnamedRecords {
  private static final long IN_LINE_NS = 1_000_000_000;

  /** Findings can put a record back in order after so many have passed it. */
  private static final int HARMLESS_PASSES = 512;

  private final RecordSink sink;
  private final RecordQueue line;

  /** The oldest first. */
  private final Map<OpenRequest, Aside> aside = new LinkedHashMap<>();

  private final Records first = new Records(WaitingCalls.BATCH);
  private final Records released = new Records(WaitingCalls.BATCH);
  private final boolean[] all = new boolean[WaitingCalls.BATCH];
  private final long mostTotalsBytes;
  private final Expander expander;
  private long totalsBytes;
  private long passed;

  private final class Aside {
    final RecordQueue records = new RecordQueue(sink.pool);
    final long passedBefore = passed;
    @Nullable UnnamedTotals totals;

    // The time of its calls, as far as the timeline has not been told that they are late.
    long fromNs = Long.MAX_VALUE;
    long toNs = Long.MIN_VALUE;
  }

  UnnamedRecords(RecordSink sink, Budget budget) {
    mostTotalsBytes = budget.bytesFor(Budget.Share.RECORDS) / 8;
    expander = new Expander(sink.symbols);
    this.sink = sink;
    line = new RecordQueue(sink.pool);
    Arrays.fill(all, true);
  }

  /** Takes what {@link RecordSink#add} does. */
  void add(Records records, int from, int to) {
    for (int end; from < to; from = end) {
      end = endOfInstance(records, from, to);
      OpenRequest request = sink.instances.requestOf(records.instance(from));
      boolean mayGo = areSlices(records, from) || (line.size() == 0 && sink.names.isSure(request));
      if (mayGo || !sink.makeRoom(end - from)) {
        route(request, records, from, end);
      } else {
        line.add(records, from, end, sink.names.nowNs);
        sink.instances.beginWaiting(records, from, end);
      }
    }
  }

  void endStep(boolean closed) {
    if (line.size() == 0 && aside.isEmpty()) {
      return;
    }
    advance(closed);
    for (OpenRequest request : List.copyOf(aside.keySet())) {
      if (closed || (request.hasCalls && sink.names.isSure(request))) {
        release(request);
      }
    }
  }

  /** False if there is none to free. A name that is not sure is used last. */
  boolean freeRoom() {
    if (line.size() > 0) {
      advance(true);
      return true;
    }
    Map.Entry<OpenRequest, Aside> largest =
        aside.entrySet().stream()
            .filter(each -> each.getValue().records.size() > 0)
            .max(Comparator.comparingInt(each -> each.getValue().records.size()))
            .orElse(null);
    if (largest == null) {
      return false;
    } else if (totalsBytes >= mostTotalsBytes || sink.names.isSure(largest.getKey())) {
      release(largest.getKey());
    }
    for (RecordQueue queue = largest.getValue().records; queue.size() > 0; ) {
      int count = queue.peek(released, released.capacity());
      queue.drop(count);
      addUp(largest.getValue(), released, 0, count);
    }
    return true;
  }

  void release(OpenRequest request) {
    Aside its = aside.get(request);
    while (its != null && its.records.size() > 0) {
      int count = its.records.peek(released, released.capacity());
      its.records.drop(count);
      for (int from = 0, end; from < count; from = end) {
        end = released.endOfRun(from, count);
        pass(request, released, from, end);
      }
    }
    aside.remove(request);
    if (its != null && its.totals != null) {
      totalsBytes -= its.totals.bytes();
      its.totals.passOn(request);
    }
  }

  private void addUp(Aside its, Records records, int from, int to) {
    UnnamedTotals totals = its.totals == null ? new UnnamedTotals(sink) : its.totals;
    totalsBytes -= its.totals == null ? 0 : totals.bytes();
    its.totals = totals;
    totals.add(records, from, to, expander);
    totalsBytes += totals.bytes();
    tellOfLateness(its);
  }

  private void advance(boolean wholly) {
    for (int count = first.capacity(); count == first.capacity(); ) {
      count = countLeaving(line.peek(first, first.capacity()), wholly);
      line.drop(count);
      sink.instances.endWaiting(first, count, all);
      for (int from = 0, end; from < count; from = end) {
        end = endOfInstance(first, from, first.endOfRun(from, count));
        route(sink.instances.requestOf(first.instance(from)), first, from, end);
      }
      aside.values().forEach(this::tellOfLateness);
    }
  }

  private int countLeaving(int count, boolean wholly) {
    for (int index = 0; index < count && !wholly; index = endOfInstance(first, index, count)) {
      if (sink.names.nowNs - first.latestNs(index) < IN_LINE_NS
          && !sink.names.isSure(sink.instances.requestOf(first.instance(index)))) {
        return index;
      }
    }
    return count;
  }

  private void route(@Nullable OpenRequest request, Records records, int from, int to) {
    // Whether it makes any GPU call may not be known yet.
    boolean waits = request != null && !(request.hasCalls && sink.names.isSure(request));
    boolean hasRoom = waits && sink.timeline.makeRoom(to - from);
    if (request != null && waits && (hasRoom || totalsBytes < mostTotalsBytes)) {
      Aside its = aside.computeIfAbsent(request, unused -> new Aside());
      for (int index = from; index < to && !areSlices(records, from); index++) {
        its.fromNs = Math.min(its.fromNs, records.startNs(index));
        its.toNs = Math.max(its.toNs, records.latestNs(index));
      }
      if (hasRoom) {
        its.records.add(records, from, to, sink.names.nowNs);
      } else {
        addUp(its, records, from, to);
      }
      return;
    } else if (request != null) {
      release(request);
    }
    pass(request, records, from, to);
    passed += to - from;
  }

  private void tellOfLateness(Aside its) {
    if (its.fromNs <= its.toNs
        && (its.totals != null || passed - its.passedBefore > HARMLESS_PASSES)) {
      sink.timeline.comesLate(its.fromNs, its.toNs);
      its.fromNs = Long.MAX_VALUE;
      its.toNs = Long.MIN_VALUE;
    }
  }

  private void pass(@Nullable OpenRequest request, Records records, int from, int to) {
    boolean areSlices = areSlices(records, from);
    if (areSlices && records.instance(from) != 0 && (request == null || !request.hasCalls)) {
      return;
    }
    DetailInterner<String> names = areSlices ? sink.symbols.labels : sink.symbols.ranges;
    long before = 0;
    long after = 0;
    for (int index = from; index < to; index++) {
      if (records.range(index) != before) {
        before = after = records.range(index);
        String path = names.getOrNull(before);
        if (path != null && path.contains(RangePaths.UNNAMED)) {
          path = sink.names.named(path, request);
          after = names.idOf(areSlices ? RangePaths.shown(path) : path);
        }
      }
      records.setRange(index, after);
    }
    sink.pass(records, from, to);
  }

  private static boolean areSlices(Records records, int index) {
    return records.form(index) == FlatRecord.Form.RANGE;
  }

  private static int endOfInstance(Records records, int from, int to) {
    int end = from + 1;
    while (end < to && records.instance(end) == records.instance(from)) {
      end++;
    }
    return end;
  }
}
