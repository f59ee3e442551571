package dev.gpuagent.recorder;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OutOfMemory.Share;
import dev.gpuagent.model.totals.Holders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the changes of all {@link Allocations}. Their sources tell of them with different delays,
 * so each waits for its turn: else a peak would hold what was never held at once.
 */
public final class HeldMemory {
  private static final int MOST_WAITING = 8192;
  private static final int HOLDER_BYTES = 512;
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

  /** What each line holds on the device at this moment, the largest first. */
  public List<Share> shares(Device device, long nowNs) {
    Map<List<?>, Share> byLine = new HashMap<>();
    Map<Integer, @Nullable String> sites = new HashMap<>();
    PathTable paths = sink.symbols.paths;
    for (Allocations table : tables) {
      table.forEach(
          held -> {
            if (held.device.equals(device) && held.parent == 0) {
              String site =
                  sites.computeIfAbsent(held.path, id -> paths.rules.siteOf(paths.get(id)));
              MemoryKind kind = held.kind.total();
              Share one = new Share(site, kind, held.buffers(), Math.max(0, nowNs - held.timeNs));
              byLine.merge(Arrays.asList(site, kind), one, Share::plus);
            }
          });
    }
    List<Share> shares = new ArrayList<>(byLine.values());
    shares.sort(Comparator.comparingLong(share -> -share.buffers().bytes()));
    return shares;
  }

  /** Passes all on without waiting for late changes, as the program may be about to die. */
  public void flush() {
    sink.locked(() -> endStep(Long.MAX_VALUE));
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
  void endStep(long untilNs) {
    addUp(untilNs, 0);
    Change unnamed;
    synchronized (waiting) {
      unnamed =
          waiting.size() > 0 && waiting.element().timeNs <= untilNs ? waiting.element() : null;
    }
    long nowNs = System.nanoTime();
    if (untilNs == Long.MAX_VALUE || nowNs - toldNs >= PERIOD_NS) {
      holders.flush(
          unnamed == null ? Math.min(untilNs, nowNs) : Math.max(latestNs, unnamed.timeNs),
          unnamed == null ? launches.getAsLong() : unnamed.launches);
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
    }
  }

  private @Nullable Change next(long untilNs, int left) {
    synchronized (waiting) {
      Change next = waiting.size() > left ? waiting.element() : null;
      if (next == null || next.timeNs > untilNs) {
        return null;
      }
      return untilNs == Long.MAX_VALUE || sink.names.isSure(next.of.request)
          ? waiting.remove()
          : null;
    }
  }

  private Holders.Sums sumsOf(Allocation held) {
    Holders.Sums sums = held.sums;
    if (sums == null) {
      Symbols symbols = sink.symbols;
      String range = symbols.ranges.getOrNull(held.range);
      sums =
          holders.of(
              new Holder(
                  Holder.Scope.STACK,
                  held.device,
                  held.kind,
                  symbols.paths.get(held.path),
                  range == null ? null : sink.names.named(range, held.request)));
      held.request = null;
      held.sums = sums;
    }
    return sums;
  }
}
