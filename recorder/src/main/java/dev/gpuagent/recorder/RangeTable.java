package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives ids to the paths of ranges, from any thread. A program may name a range anew for each
 * request, so only the latest of those can be known by name. Their ids also hold a coarser path
 * that lasts: however long a record waits, it still counts in the ranges around it.
 */
public final class RangeTable {
  /** Each path, for as long as there is room. */
  private final Interner<String> whole;

  private final Map<String, Integer> coarseIds = new ConcurrentHashMap<>();
  private final Map<Integer, String> coarsePaths = new ConcurrentHashMap<>();
  private final int coarseRoom;
  private int coarseBytes;

  /** By the id of a whole path, the latest ids. They never change, so a race is harmless. */
  private final @Nullable Long[] latest = new Long[1024];

  RangeTable(int bytes) {
    whole = new Interner<>(bytes / 4 * 3, String::length, Text.OTHERS);
    coarseRoom = bytes / 4;
  }

  /** 0 for null. */
  public long idOf(@Nullable String path) {
    int id = whole.idOf(path);
    if (path == null || whole.lasts(id)) {
      return id;
    }
    Long known = latest[id % latest.length];
    if (known == null || known.intValue() != id) {
      known = (long) coarseIdOf(path) << Integer.SIZE | id;
      latest[id % latest.length] = known;
    }
    return known;
  }

  /** Null for 0. */
  public @Nullable String get(long id) {
    String path = whole.find((int) id);
    return path != null || id == 0
        ? path
        : coarsePaths.getOrDefault((int) (id >> Integer.SIZE), Text.OTHERS);
  }

  /**
   * The path without the number in the first name that does not last, else the others of that
   * name's parent.
   */
  private int coarseIdOf(String path) {
    String kept = null;
    for (String name : path.split("/", -1)) {
      String next = RangePaths.join(kept, name);
      String plain = RangePaths.join(kept, Text.withoutNumbers(name));
      if (whole.isLasting(next)) {
        kept = next;
      } else if (intern(plain, coarseRoom / 2) != 0) {
        kept = plain;
      } else {
        return othersOf(kept);
      }
    }
    return intern(requireNonNull(kept), coarseRoom);
  }

  private int othersOf(@Nullable String parent) {
    int id = parent == null ? 0 : intern(RangePaths.join(parent, Text.OTHERS), coarseRoom);
    return id != 0 || parent == null ? id : othersOf(RangePaths.outer(parent));
  }

  /** 0 if there is no room. */
  private int intern(String path, int room) {
    Integer known = coarseIds.get(path);
    return known != null ? known : add(path, room);
  }

  private synchronized int add(String path, int room) {
    if (!coarseIds.containsKey(path)
        && coarseBytes + Interner.ENTRY_BYTES + path.length() <= room) {
      coarseBytes += Interner.ENTRY_BYTES + path.length();
      coarsePaths.put(coarseIds.size() + 1, path);
      coarseIds.put(path, coarseIds.size() + 1);
    }
    return coarseIds.getOrDefault(path, 0);
  }
}
