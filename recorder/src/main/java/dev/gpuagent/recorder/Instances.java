package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Usage;
import dev.gpuagent.recorder.OpenInstance.Release;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Adds up what each instance of a range uses, and passes that on once it is finished. Only the
 * public methods are for other threads than the lock's holder.
 */
public final class Instances {
  private static final int INSTANCE_BYTES = 240;
  private static final int FINISHED_REQUESTS = 1024;
  private static final long FORGET_PERIOD_NS = 1_000_000_000;
  private static final OpenInstance[] NONE = {};

  /** When room is short, one that has been idle for this long is taken to be forgotten. */
  private static final long FORGOTTEN_NS = 10_000_000_000L;

  /**
   * A task that a request has handed on may begin this long after its end, and still count in it.
   */
  private static final long LINGER_NS = 2_000_000_000;

  public volatile @Nullable InstanceListener listener;

  /** Whether any record may lack the name of its request. */
  volatile boolean hasRequests;

  private final RecordSink sink;
  private final int limit;
  private final Map<Integer, OpenInstance> byNumber = new ConcurrentHashMap<>();
  private final Queue<Release> released = new ConcurrentLinkedQueue<>();

  private final Queue<Release> lingering = new ArrayDeque<>();

  /** Finished ones within a request whose name is not sure. */
  private final List<OpenInstance> unnamed = new ArrayList<>();

  /** The latest in requests, by number, for work that straggles. */
  private final @Nullable OpenInstance[] finished = new OpenInstance[FINISHED_REQUESTS];

  private final AtomicLong refused = new AtomicLong();
  private final FlatRecord record = new FlatRecord();
  private int roomForWork;
  private long forgotNs = System.nanoTime();

  Instances(RecordSink sink, Budget budget) {
    this.sink = sink;
    limit = budget.bytesFor(Budget.Share.INSTANCES) / INSTANCE_BYTES;
    roomForWork = budget.bytesFor(Budget.Share.SPANS) / 2 / WorkBySpan.ENTRY_BYTES;
  }

  public boolean isFull() {
    return byNumber.size() >= limit;
  }

  /** Takes over the caller's hold on {@code outer}, unless there is no room and it gives null. */
  public @Nullable OpenInstance open(
      String range, String id, long startNs, @Nullable OpenInstance outer) {
    if (isFull()) {
      refused.incrementAndGet();
      return null;
    }
    OpenInstance instance =
        new OpenInstance(range, id, startNs, null, outer == null ? List.of() : List.of(outer));
    admit(instance);
    return instance;
  }

  /** Precedes its first call. A request always gets in, as their source has its own limit. */
  public void admit(OpenInstance instance) {
    if (instance.request != null && !hasRequests) {
      hasRequests = true;
    }
    for (int i = instance.countsIn.length - 1; i >= 0; i--) {
      instance.countsIn[i].admit(byNumber, released);
    }
  }

  /** Some of its work has no time, so it gets none, nor do those around it. */
  public void spoil(int number) {
    for (OpenInstance each : countsIn(number)) {
      each.lacksWork = true;
    }
  }

  /**
   * The number for further work of a call that has been reported. An even one still finds its
   * request, but is in no instance.
   */
  public int forStragglers(int number) {
    return isMeasuring(number) ? number : number & ~1;
  }

  /** Takes such a number. Tells whether its instance has been given a time that lacks the work. */
  public boolean endedWithout(int number) {
    return (number & 1) != 0 && !isMeasuring(number);
  }

  /** As it is now, though a request may yet be renamed. */
  public @Nullable String rangeOf(FlatRecord call) {
    String path = sink.symbols.ranges.getOrNull(call.range);
    OpenRequest request = requestOf(call.instance);
    return path == null
        ? null
        : RangePaths.named(path, request == null ? Text.OTHERS : request.name);
  }

  /** For any thread. */
  @Nullable OpenRequest requestOf(int number) {
    if (number == 0 || !hasRequests) {
      return null;
    }
    OpenInstance instance = byNumber.get(number | 1);
    instance = instance != null ? instance : finished[slotOf(number)];
    return instance != null && instance.number == (number | 1) ? instance.request : null;
  }

  void add(Records records, int from, int to) {
    OpenInstance[] all = NONE;
    for (int index = from; index < to; index++) {
      int number = records.instance(index);
      if (number != 0 && records.form(index) != FlatRecord.Form.RANGE) {
        all = all.length > 0 && all[0].number == number ? all : countsIn(number);
        for (OpenInstance each : all) {
          each.add(records, index);
          if (each.isRequest && each.request != null && each.request.equals(all[0].request)) {
            addToRequest(each, each.request, records, index);
          }
        }
      }
    }
  }

  /** An instance waits for its own calls alone, so a queue that stands still holds up no other. */
  void beginWaiting(Records calls, int from, int to) {
    for (int index = from; index < to; index++) {
      for (OpenInstance each : countsIn(calls.instance(index))) {
        each.waiting++;
      }
    }
  }

  void endWaiting(Records calls, int count, boolean[] over) {
    for (int index = 0; index < count; index++) {
      for (OpenInstance each : countsIn(over[index] ? calls.instance(index) : 0)) {
        if (--each.waiting == 0 && each.awaitsLastCall) {
          released.add(new Release(each, each.releasedNs));
        }
      }
    }
  }

  /**
   * At the timers' close, a range that is still open is no instance yet. Nor is one whose tasks go
   * on after a stop.
   */
  void endStep(boolean closed) {
    while (!released.isEmpty() && released.element().timeNs() < sink.takenUntilNs) {
      Release next = released.remove();
      OpenInstance instance = next.instance();
      if (instance.isRequest && instance.id != null && !instance.awaitsLastCall) {
        lingering.add(next);
        sink.names.learnFrom(requireNonNull(instance.request));
      } else {
        finishWhenReady(instance);
      }
    }
    while (!lingering.isEmpty()
        && (lingering.element().timeNs() + LINGER_NS < sink.takenUntilNs
            || byNumber.size() > limit / 2)) {
      OpenInstance instance = lingering.remove().instance();
      // Else a later release is on its way here.
      if (instance.seal() && instance.releasedNs < sink.takenUntilNs) {
        finishWhenReady(instance);
      }
    }
    if (!unnamed.isEmpty()) {
      unnamed.stream().filter(this::isNamed).forEach(this::finish);
      unnamed.removeIf(instance -> !byNumber.containsKey(instance.number));
    }
    if (closed) {
      byNumber.values().stream()
          .filter(instance -> instance.closed && !(sink.programGoesOn && instance.isHeld()))
          .toList()
          .forEach(this::finish);
    }
    long nowNs = System.nanoTime();
    if (byNumber.size() > limit / 2 && nowNs - forgotNs >= FORGET_PERIOD_NS) {
      forgotNs = nowNs;
      forgetIdle(nowNs - FORGOTTEN_NS);
    }
    sink.losses.add(
        Loss.Kind.UNRECORDED,
        "instances of ranges that came while too many were unfinished",
        refused.getAndSet(0));
  }

  private void finishWhenReady(OpenInstance instance) {
    instance.awaitsLastCall = instance.waiting > 0;
    if (!instance.awaitsLastCall && isNamed(instance)) {
      finish(instance);
    } else if (!instance.awaitsLastCall) {
      unnamed.add(instance);
    }
  }

  private boolean isMeasuring(int number) {
    OpenInstance[] all = countsIn(number);
    return all.length > 0 && !all[0].lacksWork;
  }

  private boolean isNamed(OpenInstance instance) {
    return sink.names.isSure(instance.request);
  }

  private OpenInstance[] countsIn(int number) {
    OpenInstance instance = number == 0 ? null : byNumber.get(number);
    return instance == null ? NONE : instance.countsIn;
  }

  private void addToRequest(OpenInstance own, OpenRequest request, Records records, int index) {
    request.firstPath = request.hasCalls ? request.firstPath : records.path(index);
    request.hasCalls = true;
    InstanceListener exporter = listener;
    if (records.isTimed(index)
        && request.root.sampled()
        && exporter != null
        && exporter.wantsWork()) {
      own.bySpan = own.bySpan == null ? new WorkBySpan(request.root.id()) : own.bySpan;
      int before = own.bySpan.size();
      records.get(index, record);
      own.bySpan.add(record, sink.symbols.paths.siteOf(record.path), roomForWork > 0);
      roomForWork -= own.bySpan.size() - before;
    }
  }

  /** These are ranges that were never closed, or whose tasks never ran. */
  private void forgetIdle(long sinceNs) {
    for (OpenInstance instance : byNumber.values()) {
      if (instance.isHeld()
          && instance.latestNs < sinceNs
          && (instance.counts() || instance.closed)) {
        instance.lacksWork = instance.counts();
        finish(instance);
      }
    }
  }

  private void finish(OpenInstance instance) {
    OpenRequest request = instance.request;
    if (!byNumber.containsKey(instance.number)) {
      return;
    } else if (request != null && instance.hasCalls) {
      finished[slotOf(instance.number)] = instance;
    }
    byNumber.remove(instance.number);
    instance.seal();
    if (request != null && instance.isRequest) {
      finishRequest(instance, request);
    }
    if (instance.id != null && instance.lacksWork) {
      sink.losses.add(
          Loss.Kind.UNRECORDED,
          "instances of ranges that lack the time of some work, or never ended",
          1);
    } else if (instance.id != null && instance.counts()) {
      report(instance, instance.id);
    }
    if (instance.hasCalls) {
      tieToOthers(instance);
    }
  }

  private void finishRequest(OpenInstance instance, OpenRequest request) {
    sink.unnamed.release(request);
    sink.names.finish(request, sink.losses);
    WorkBySpan work = instance.bySpan;
    InstanceListener exporter = listener;
    if (work != null && exporter != null) {
      instance.bySpan = null;
      roomForWork += work.size();
      // A task that recurs in an ended request would else add to its trace for ever.
      if (request.spans == 0 || request.spans + work.size() <= SpanWork.MOST) {
        request.spans += work.size();
        exporter.finished(request.root, work.toList(sink.symbols));
      }
    }
  }

  private void report(OpenInstance instance, String id) {
    OpenRequest request = instance.request;
    String range = request == null ? instance.range : sink.names.named(instance.range, request);
    Map<Usage, Long> usage = instance.usage();
    sink.add(InstanceTotals.of(range, instance.startNs, Math.max(1, instance.repeats), usage));
    if (instance.repeats == 0) {
      RangeInstance one =
          new RangeInstance(range, id, instance.number, instance.startNs, instance.endNs(), usage);
      sink.add(one);
      InstanceListener exporter = listener;
      if (exporter != null) {
        exporter.finished(one, request == null ? null : request.root);
      }
    }
  }

  /** So that its calls can be found on the timeline by each id that they count under. */
  private void tieToOthers(OpenInstance instance) {
    for (OpenInstance each : instance.countsIn) {
      String id = each.isRequest && each.request != null ? each.request.root.traceId() : each.id;
      boolean isReported = each.equals(instance) && each.id != null && !each.lacksWork;
      if (id != null && !id.isEmpty() && !isReported) {
        sink.add(new InstancePart(id, instance.number, instance.startNs, instance.endNs()));
      }
    }
  }

  private static int slotOf(int number) {
    return (number >>> 1) % FINISHED_REQUESTS;
  }
}
