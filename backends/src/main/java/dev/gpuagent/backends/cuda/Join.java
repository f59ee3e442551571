package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.UnattributedWork;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins device operations to Java calls: external id to correlation id to operation. Records come
 * late and in any order, so a call waits for its operations and is remembered for stragglers.
 */
final class Join {
  /** How far behind the watermark a record may still come without being treated as late. */
  private static final long GRACE_NS = 150_000_000;

  /** How long a call that may well have no operations waits behind an unfinished buffer. */
  private static final long PATIENCE_NS = 500_000_000;

  private static final long PATIENCE_FOR_WORK_NS = 60_000_000_000L;
  private static final long REMEMBERED_NS = 5_000_000_000L;
  private static final int MAX_REMEMBERED = 32_768;
  private static final int MAX_LINKS = 262_144;
  private static final int MAX_ORPHANS = 32_768;

  private final Map<Long, TaggedCall> byId = new LinkedHashMap<>();
  private final Map<Integer, TaggedCall> byCorrelation = new LinkedHashMap<>();
  private final Deque<TaggedCall> waiting = new ArrayDeque<>();
  private final Set<TaggedCall> overdue = new LinkedHashSet<>();
  private final Deque<Unjoined> unjoined = new ArrayDeque<>();
  private final List<Activity.Wait> waits = new ArrayList<>();
  private final Runnable onReported;
  private int orphans;

  /** The operation is null if it has no times. */
  private record Unjoined(
      int correlation, int otherCorrelation, @Nullable Operation operation, long receivedNs) {}

  Join(Runnable onReported) {
    this.onReported = onReported;
  }

  void add(TaggedCall call) {
    byId.put(call.id, call);
    waiting.add(call);
  }

  void add(Activity.Link link) {
    TaggedCall call = byId.get(link.externalId());
    if (call != null) {
      byCorrelation.put(link.correlation(), call);
    }
  }

  void add(Activity.Wait wait) {
    waits.add(wait);
  }

  void add(Activity.Run run, @Nullable Operation operation, long nowNs) {
    unjoined.add(new Unjoined(run.correlation(), run.otherCorrelation(), operation, nowNs));
  }

  /** Reports what is ready, given that all records from before the watermark have been added. */
  void release(long watermarkNs, long nowNs, EventSink sink) {
    orphans = unjoined.size();
    unjoined.removeIf(next -> attach(next) || disown(next, watermarkNs, nowNs, sink));
    for (Activity.Wait wait : waits) {
      TaggedCall call = byCorrelation.get(wait.correlation());
      if (call != null) {
        call.waitedNs += wait.durationNs();
      }
    }
    waits.clear();
    overdue.forEach(call -> reportSequels(call, sink));
    overdue.clear();
    waiting.removeIf(call -> reportIfReady(call, watermarkNs, nowNs, sink));
    forget(byId, watermarkNs);
    forget(byCorrelation, watermarkNs);
  }

  /** Reports everything. A call that has not returned is cut off at this time. */
  void finish(long nowNs, EventSink sink) {
    release(nowNs + GRACE_NS, nowNs, sink);
    for (TaggedCall call : waiting) {
      reportSequels(call, sink);
      HostCall host = call.call;
      sink.accept(
          new Call(
              host.caller,
              host.name,
              host.kind,
              host.startNs,
              Math.max(host.startNs, nowNs),
              null,
              List.of(),
              List.of(),
              false));
    }
    waiting.clear();
  }

  boolean isSettled(long timeNs) {
    return waiting.stream()
            .noneMatch(
                call ->
                    call.returned
                        && call.call.endNs <= timeNs
                        && (call.sawWork || call.promisesWork()))
        && unjoined.stream()
            .noneMatch(next -> next.operation != null && next.operation.startNs() <= timeNs);
  }

  private boolean attach(Unjoined next) {
    TaggedCall call = byCorrelation.get(next.correlation);
    if (call == null && next.otherCorrelation != 0) {
      call = byCorrelation.get(next.otherCorrelation);
    }
    if (call == null) {
      return false;
    }
    orphans--;
    Operation operation = next.operation;
    boolean kernel = operation == null || operation.work().kind() == OperationKind.KERNEL;
    if (call.call.kind != CallKind.LAUNCH || kernel) {
      call.sawWork = true;
    }
    if (call.call.kind == CallKind.LAUNCH && kernel) {
      // The usual case: one launch has one kernel, and nothing more need be remembered of it.
      byCorrelation.remove(next.correlation);
      byId.remove(call.id);
    }
    if (operation != null) {
      call.add(notBefore(call.call.startNs, operation));
      if (call.reported || !call.returned) {
        overdue.add(call);
      }
    }
    return true;
  }

  private boolean disown(Unjoined next, long watermarkNs, long nowNs, EventSink sink) {
    if (watermarkNs - next.receivedNs < GRACE_NS
        && nowNs - next.receivedNs < REMEMBERED_NS
        && orphans <= MAX_ORPHANS) {
      return false;
    }
    orphans--;
    if (next.operation != null) {
      sink.accept(new UnattributedWork(next.operation));
    }
    return true;
  }

  private boolean reportIfReady(TaggedCall call, long watermarkNs, long nowNs, EventSink sink) {
    if (!call.returned || !isReady(call, watermarkNs, nowNs)) {
      return false;
    }
    if (call.waitedNs > 0) {
      List<Attribute> attributes = new ArrayList<>(call.call.attributes);
      attributes.add(Attribute.of("synchronizing_ns", call.waitedNs));
      call.call.attributes = attributes;
    }
    List<Operation> operations = call.takeOperations();
    int first = Math.min(operations.size(), Call.MAX_OPERATIONS);
    sink.accept(
        call.call.with(first == operations.size() ? operations : operations.subList(0, first)));
    sequels(call, operations, first, sink);
    call.reported = true;
    onReported.run();
    return true;
  }

  private static boolean isReady(TaggedCall call, long watermarkNs, long nowNs) {
    long endNs = call.call.endNs;
    if (call.promisesWork()) {
      return call.sawWork
          || watermarkNs - endNs >= GRACE_NS
          || nowNs - endNs > PATIENCE_FOR_WORK_NS;
    }
    boolean mayHaveWork = call.call.kind == CallKind.LIBRARY && !call.sawWork;
    return mayHaveWork
        ? watermarkNs - endNs >= GRACE_NS || nowNs - endNs > REMEMBERED_NS
        : watermarkNs >= endNs || nowNs - endNs > PATIENCE_NS;
  }

  /** A call that runs for long, as a hooked one may, must not pile its operations up. */
  private static void reportSequels(TaggedCall call, EventSink sink) {
    if (call.reported || !call.returned) {
      sequels(call, call.takeOperations(), 0, sink);
    }
  }

  private static void sequels(
      TaggedCall call, List<Operation> operations, int from, EventSink sink) {
    for (int i = from; i < operations.size(); i += Call.MAX_OPERATIONS) {
      sink.accept(
          call.call.sequel(
              operations.subList(i, Math.min(operations.size(), i + Call.MAX_OPERATIONS))));
    }
  }

  private static void forget(Map<?, TaggedCall> oldestFirst, long watermarkNs) {
    int excess = oldestFirst.size() - MAX_REMEMBERED;
    for (Iterator<TaggedCall> calls = oldestFirst.values().iterator(); calls.hasNext(); ) {
      TaggedCall call = calls.next();
      if (oldestFirst.size() > MAX_LINKS
          || (call.reported && (excess > 0 || watermarkNs - call.call.endNs > REMEMBERED_NS))) {
        calls.remove();
        excess--;
      } else if (excess <= 0 && call.returned) {
        return;
      }
    }
  }

  /** CUPTI maps the GPU's clock to the host's to within microseconds, which can show. */
  private static Operation notBefore(long timeNs, Operation operation) {
    return operation.startNs() >= timeNs
        ? operation
        : new Operation(
            operation.queue(),
            operation.work(),
            timeNs,
            operation.durationNs(),
            operation.timing(),
            operation.attributes());
  }
}
