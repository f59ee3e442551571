package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.totals.Holders;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * What the program has allocated and still holds, by one kind of handle. Any thread may use it.
 * Native interception tells of its calls late, so it goes by their times, not by their order.
 */
public final class Allocations {
  static final String ESTIMATED =
      "releases that came while over 100,000 buffers were held, whose bytes are estimated";
  static final int MOST = 100_000;
  private static final int MOST_EARLY = 4096;

  /** How the threads are named that release what the garbage collector has found. */
  private static final List<String> COLLECTORS =
      List.of(
          "Finalizer", "Common-Cleaner", "Cleaner", "JavaCPP Deallocator", "DeallocatorService");

  private final HeldMemory memory;
  private final Symbols symbols;
  private final Losses losses;
  private final Map<Long, Allocation> byHandle = new HashMap<>();

  /** Those that are no longer followed singly. A leak's are never released, and so stay exact. */
  private final Map<List<Holders.Sums>, Allocation> merged = new HashMap<>();

  /** Releases whose allocation may be yet to come. */
  private final NavigableSet<Early> early = new TreeSet<>();

  private final Deque<Early> earlyByAge = new ArrayDeque<>();

  private record Early(long handle, long timeNs) implements Comparable<Early> {
    @Override
    public int compareTo(Early other) {
      return handle != other.handle
          ? Long.compare(handle, other.handle)
          : Long.compare(timeNs, other.timeNs);
    }
  }

  Allocations(HeldMemory memory, Symbols symbols, Losses losses) {
    this.memory = memory;
    this.symbols = symbols;
    this.losses = losses;
  }

  /** Takes a call that has the handle as its note, and the size. */
  public synchronized void allocated(FlatRecord call, Device device, MemoryKind kind) {
    Allocation fresh = new Allocation(device, kind, call.path, call.range, call.endNs, call.bytes);
    fresh.request = memory.requestOf(call);
    put(call.note, fresh);
  }

  /**
   * A handle, such as a sub-buffer's, stands for so many of another's bytes, and keeps it alive.
   */
  public synchronized void aliased(long handle, long parent, long bytes, long timeNs) {
    Allocation whole = byHandle.get(parent);
    if (whole != null) {
      Allocation part = new Allocation(whole.device, whole.kind, 0, 0, timeNs, bytes);
      part.parent = parent;
      whole.isAliased = true;
      whole.references++;
      put(handle, part);
    }
  }

  public synchronized void retained(long handle) {
    Allocation held = byHandle.get(handle);
    if (held != null) {
      held.references++;
    }
  }

  /**
   * Follows a call that has worked. Gives the bytes that it freed: none, if references are left.
   */
  public synchronized long released(long handle, FlatRecord call) {
    Allocation held = byHandle.get(handle);
    if (held == null && handle != 0) {
      releasedUnknown(handle, call.startNs);
    }
    // Another thread may have been given the same handle since.
    return held == null || held.timeNs > call.startNs
        ? 0
        : dropReference(handle, call.startNs, isCollectors(call.threadName));
  }

  /** 0 for a handle that it does not know. */
  public synchronized long bytesOf(long handle) {
    Allocation held = byHandle.get(handle);
    return held == null ? 0 : held.bytes;
  }

  /** What an alias stands for a part of; 0 for any other handle. */
  public synchronized long parentOf(long handle) {
    Allocation held = byHandle.get(handle);
    return held == null ? 0 : held.parent;
  }

  /** False also for one whose allocation was not seen. */
  public synchronized boolean isOnlyHandle(long handle) {
    Allocation held = byHandle.get(handle);
    return held != null && !held.isAliased && held.parent == 0;
  }

  /** As of now. */
  public synchronized List<Long> handles() {
    return List.copyOf(byHandle.keySet());
  }

  synchronized void forEach(Consumer<Allocation> action) {
    byHandle.values().forEach(action);
    merged.values().forEach(action);
  }

  private void put(long handle, Allocation fresh) {
    if (byHandle.size() >= MOST) {
      mergeOldest();
    }
    Allocation other = byHandle.get(handle);
    Early release = early.isEmpty() ? null : early.ceiling(new Early(handle, fresh.timeNs));
    long goneNs = release != null && release.handle == handle ? release.timeNs : Long.MAX_VALUE;
    if (other != null && other.timeNs > fresh.timeNs) {
      goneNs = Math.min(goneNs, other.timeNs);
    } else if (other != null) {
      // A handle that comes back was freed in a way that was not seen, or not yet.
      byHandle.remove(handle);
      end(other, fresh.timeNs, false);
    }
    memory.change(fresh, fresh.buffers(), fresh.timeNs, false);
    if (goneNs == Long.MAX_VALUE) {
      byHandle.put(handle, fresh);
    } else {
      end(fresh, goneNs, false);
    }
  }

  private long dropReference(long handle, long timeNs, boolean isCollected) {
    Allocation held = byHandle.get(handle);
    if (held == null || --held.references > 0) {
      return 0;
    }
    byHandle.remove(handle);
    return end(held, timeNs, isCollected);
  }

  private long end(Allocation held, long timeNs, boolean isCollected) {
    if (held.parent != 0) {
      return dropReference(held.parent, timeNs, isCollected);
    }
    memory.change(held, held.buffers().negated(), Math.max(timeNs, held.timeNs), isCollected);
    return held.bytes;
  }

  private void releasedUnknown(long handle, long timeNs) {
    if (merged.isEmpty()) {
      earlyByAge.add(new Early(handle, timeNs));
      early.add(earlyByAge.getLast());
      if (earlyByAge.size() > MOST_EARLY) {
        early.remove(earlyByAge.remove());
      }
      return;
    }
    Allocation most = Collections.max(merged.values(), Comparator.comparingLong(all -> all.count));
    long bytes = most.bytes / most.count;
    memory.change(most, new Buffers(-1, -bytes), timeNs, false);
    most.bytes -= bytes;
    if (--most.count == 0) {
      merged.remove(most.place());
    }
    losses.add(Loss.Kind.UNRECORDED, ESTIMATED, 1);
  }

  /** Takes the oldest of the stacks that hold most buffers, as those are the likeliest to stay. */
  private void mergeOldest() {
    Map<List<Holders.Sums>, List<Map.Entry<Long, Allocation>>> bySums = new HashMap<>();
    for (Map.Entry<Long, Allocation> each : byHandle.entrySet()) {
      List<Holders.Sums> sums = each.getValue().place();
      if (sums != null) {
        bySums.computeIfAbsent(sums, unused -> new ArrayList<>()).add(each);
      }
    }
    List<Long> oldest =
        bySums.values().stream()
            .sorted(Comparator.comparingInt(alike -> -alike.size()))
            .flatMap(
                alike ->
                    alike.stream().sorted(Comparator.comparingLong(one -> one.getValue().timeNs)))
            .limit(MOST / 4)
            .map(Map.Entry::getKey)
            .toList();
    for (long handle : oldest) {
      Allocation one = requireNonNull(byHandle.remove(handle));
      Allocation all = merged.putIfAbsent(requireNonNull(one.place()), one);
      if (all != null) {
        all.bytes += one.bytes;
        all.count++;
      }
    }
  }

  private boolean isCollectors(long threadName) {
    String name = threadName == 0 ? "" : symbols.labels.get(threadName);
    for (int i = 0; i < COLLECTORS.size(); i++) {
      if (name.startsWith(COLLECTORS.get(i))) {
        return true;
      }
    }
    return false;
  }
}
