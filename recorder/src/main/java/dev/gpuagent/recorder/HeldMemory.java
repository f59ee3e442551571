package dev.gpuagent.recorder;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OutOfMemory.Share;
import dev.gpuagent.model.totals.Holders;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the changes of all {@link Allocations}. Their sources tell of them with different delays,
 * so each waits for its turn: else a peak would hold what was never held at once.
 */
public final class HeldMemory {
  private static final int MOST_WAITING = 8192;
  private static final int HOLDER_BYTES = 800;
  private static final int FEWEST_HOLDERS = 128;
  private static final long PERIOD_NS = 500_000_000;

  private final RecordSink sink;
  private final LongSupplier launches;
  private final List<Allocations> tables = new CopyOnWriteArrayList<>();

  /** Its monitor guards it, and the next. */
  private final Queue<Change> waiting = new PriorityQueue<>();

  private long changes;

  // For the holder of the recorder's lock.
  private final Holders holders;

  /** Those that are not in their ranges' sums yet, as the first awaits the name of its request. */
  private final Queue<Change> unnamed = new ArrayDeque<>();

  private long latestNs = Long.MIN_VALUE;
  private long toldNs = System.nanoTime();

  private record Change(
      long timeNs, long number, Allocation of, Buffers more, long launches, boolean isCollected)
      implements Comparable<Change> {
    @Override
    public int compareTo(Change other) {
      return timeNs != other.timeNs
          ? Long.compare(timeNs, other.timeNs)
          : Long.compare(number, other.number);
    }
  }

  HeldMemory(RecordSink sink, Budget budget, LongSupplier launches) {
    this.sink = sink;
    this.launches = launches;
    int room = Math.max(FEWEST_HOLDERS, budget.bytesFor(Budget.Share.HOLDERS) / HOLDER_BYTES);
    holders = new Holders(sink.symbols.paths.rules, room, sink::add);
  }

  /** One for each kind of handle. */
  public Allocations newTable() {
    Allocations table = new Allocations(this, sink.symbols, sink.losses);
    tables.add(table);
    return table;
  }

  /** What each stack holds on the device at this moment. */
  public List<Share> shares(Device device, long nowNs) {
    Map<List<?>, Share> byStack = new HashMap<>();
    PathTable paths = sink.symbols.paths;
    for (Allocations table : tables) {
      table.forEach(
          held -> {
            if (held.device.equals(device) && held.parent == 0) {
              MemoryKind kind = held.kind.total();
              long ageNs = Math.max(0, nowNs - held.timeNs);
              Share one = new Share(paths.get(held.path), kind, held.buffers(), ageNs);
              byStack.merge(List.of(held.path, kind), one, Share::plus);
            }
          });
    }
    return List.copyOf(byStack.values());
  }

  /** How many the program has made. */
  public long launches() {
    return launches.getAsLong();
  }

  /** Passes all on without waiting for late changes, as the program may be about to die. */
  public void flush() {
    sink.locked(() -> endStep(Long.MAX_VALUE, false));
  }

  @Nullable OpenRequest requestOf(FlatRecord call) {
    return sink.instances.requestOf(call.instance);
  }

  void change(Allocation of, Buffers more, long timeNs, boolean isCollected) {
    if (more.count() == 0) {
      return;
    }
    boolean isFull;
    synchronized (waiting) {
      waiting.add(new Change(timeNs, changes++, of, more, launches.getAsLong(), isCollected));
      isFull = waiting.size() > MOST_WAITING;
    }
    if (isFull) {
      sink.locked(() -> addUp(Long.MAX_VALUE, MOST_WAITING / 8 * 7));
    }
  }

  /** Needs the lock. All changes from before that time have come. */
  void endStep(long untilNs, boolean closed) {
    addUp(untilNs, 0);
    addToRanges(closed ? 0 : MOST_WAITING);
    long nowNs = System.nanoTime();
    if (untilNs == Long.MAX_VALUE || nowNs - toldNs >= PERIOD_NS) {
      holders.flush(Math.min(untilNs, nowNs), launches.getAsLong());
      toldNs = nowNs;
    }
  }

  private void addUp(long untilNs, int left) {
    for (Change next; (next = next(untilNs, left)) != null; ) {
      Allocation of = next.of;
      latestNs = Math.max(latestNs, next.timeNs);
      long bytes = holders.add(sumsOf(of), next.more, latestNs, next.launches, next.isCollected);
      if (of.kind.total() == MemoryKind.DEVICE) {
        sink.add(FlatRecord.of(new MemoryLevel(of.device, latestNs, bytes)));
      }
      if (of.range != 0) {
        unnamed.add(next);
        addToRanges(MOST_WAITING);
      }
    }
  }

  /** It leaves so many at most. */
  private void addToRanges(int left) {
    while (!unnamed.isEmpty() && sink.names.isSure(unnamed.element().of.request)) {
      addToRange(unnamed.remove());
    }
    if (unnamed.size() > left) {
      letOthersPass();
      while (unnamed.size() > left / 2) {
        addToRange(unnamed.remove());
      }
    }
  }

  /** A request's own changes stay in order, also if it ends meanwhile. */
  private void letOthersPass() {
    Set<OpenRequest> slow = new HashSet<>();
    for (int count = unnamed.size(); count > 0; count--) {
      Change next = unnamed.remove();
      OpenRequest request = next.of.request;
      if (request != null && (slow.contains(request) || !sink.names.isSure(request))) {
        slow.add(request);
        unnamed.add(next);
      } else {
        addToRange(next);
      }
    }
  }

  private void addToRange(Change change) {
    holders.addToRange(rangeSumsOf(change.of), change.more, change.timeNs);
  }

  private @Nullable Change next(long untilNs, int left) {
    synchronized (waiting) {
      return waiting.size() > left && waiting.element().timeNs <= untilNs ? waiting.remove() : null;
    }
  }

  private Holders.Sums sumsOf(Allocation held) {
    Holders.Sums sums = held.sums;
    if (sums == null) {
      sums = holders.of(stackOf(held));
      held.sums = sums;
    }
    return sums;
  }

  private Holders.Sums rangeSumsOf(Allocation held) {
    Holders.Sums sums = held.rangeSums;
    if (sums == null) {
      String range = sink.names.named(sink.symbols.ranges.get(held.range), held.request);
      sums = holders.of(stackOf(held).within(range));
      held.rangeSums = sums;
      held.request = null;
    }
    return sums;
  }

  private Holder stackOf(Allocation held) {
    return Holder.ofStack(held.device, held.kind, sink.symbols.paths.get(held.path));
  }
}
