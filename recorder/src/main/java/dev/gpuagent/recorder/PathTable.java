package dev.gpuagent.recorder;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.SiteRules;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Every call path of a recording, outside the heap. Once it is full, a new path folds into its call
 * site, and when even those no longer fit, into {@link Frame#OTHERS}.
 */
public final class PathTable {
  /** No stack was taken. */
  public static final int NONE = 0;

  /** Ids lie below 2 to this power. */
  public static final int ID_BITS = 26;

  static final int OTHERS = 1;

  // A path's id is its position in units. It has the id of its call site's path, its length, and
  // a char for each frame.
  private static final int UNIT = 8;
  private static final int LENGTH = 4;
  private static final int HEADER = 8;

  private static final int FRAME_BYTES = 160;
  private static final int CACHED_PATHS = 512;

  private final Budget budget;
  public final SiteRules rules;
  private final int indexSlots;
  private final int dataBytes;
  private final int maxFrames;
  private final Map<Frame, Character> frameIds = new HashMap<>();
  private final AtomicReferenceArray<Frame> frames;
  private final AtomicReferenceArray<@Nullable Cached> cache =
      new AtomicReferenceArray<>(CACHED_PATHS);
  private volatile @Nullable ByteBuffer memory;
  private int end = (OTHERS + 1) * UNIT;
  private int count;

  private record Cached(int id, CallPath path) {}

  PathTable(Budget budget, SiteRules rules) {
    this.budget = budget;
    this.rules = rules;
    int bytes = budget.bytesFor(Budget.Share.PATHS);
    indexSlots = bytes / 8 / Integer.BYTES;
    dataBytes = (bytes - indexSlots * Integer.BYTES) / UNIT * UNIT;
    maxFrames = Math.min(Character.MAX_VALUE, budget.bytesFor(Budget.Share.FRAMES) / FRAME_BYTES);
    frames = new AtomicReferenceArray<>(maxFrames);
  }

  /** The same path always gets the same id. */
  public synchronized int idOf(CallPath path) {
    Frame site = rules.callSite(path);
    int siteId = site == null ? NONE : intern(path.foldedTo(site).frames(), NONE, true);
    if (site != null && siteId == NONE) {
      return OTHERS;
    }
    int id = intern(path.frames(), siteId, false);
    return id == NONE ? siteId : id;
  }

  public CallPath get(int id) {
    if (id <= OTHERS) {
      return id == NONE ? CallPath.NONE : CallPath.OTHERS;
    }
    Cached cached = cache.get(id % CACHED_PATHS);
    if (cached == null || cached.id != id) {
      cached = new Cached(id, read(id * UNIT));
      cache.set(id % CACHED_PATHS, cached);
    }
    return cached.path;
  }

  /** The path that has only this one's call site. */
  public int siteOf(int id) {
    return id <= OTHERS ? id : memory().getInt(id * UNIT);
  }

  private CallPath read(int at) {
    ByteBuffer data = memory();
    Frame[] path = new Frame[data.getInt(at + LENGTH)];
    for (int i = 0; i < path.length; i++) {
      path[i] = frames.get(data.getChar(at + HEADER + 2 * i));
    }
    return new CallPath(Arrays.asList(path));
  }

  /** NONE if it does not fit. The last part of each table is left to call sites. */
  private int intern(List<Frame> path, int siteId, boolean isSite) {
    char[] ids = frameIds(path, isSite ? maxFrames : maxFrames / 2);
    if (ids == null) {
      return NONE;
    }
    ByteBuffer data = memory();
    int slot = Math.floorMod((Arrays.hashCode(ids) * 0x9E3779B1) >> 3, indexSlots);
    for (int id; (id = data.getInt(indexAt(slot))) != NONE; slot = (slot + 1) % indexSlots) {
      if (holds(id * UNIT, ids)) {
        return id;
      }
    }
    int bytes = (HEADER + 2 * ids.length + UNIT - 1) / UNIT * UNIT;
    int sixteenths = isSite ? 16 : 15;
    if (bytes > dataBytes / 16 * sixteenths - end || count >= indexSlots / 20 * sixteenths) {
      return NONE;
    }
    int id = end / UNIT;
    data.putInt(end, isSite ? id : siteId).putInt(end + LENGTH, ids.length);
    for (int i = 0; i < ids.length; i++) {
      data.putChar(end + HEADER + 2 * i, ids[i]);
    }
    end += bytes;
    count++;
    data.putInt(indexAt(slot), id);
    return id;
  }

  private char @Nullable [] frameIds(List<Frame> path, int limit) {
    char[] ids = new char[path.size()];
    for (int i = 0; i < ids.length; i++) {
      Character id = frameIds.get(path.get(i));
      if (id == null) {
        if (frameIds.size() >= limit) {
          return null;
        }
        id = (char) frameIds.size();
        frames.set(id, path.get(i));
        frameIds.put(path.get(i), id);
      }
      ids[i] = id;
    }
    return ids;
  }

  private boolean holds(int at, char[] ids) {
    ByteBuffer data = memory();
    boolean same = data.getInt(at + LENGTH) == ids.length;
    for (int i = 0; same && i < ids.length; i++) {
      same = data.getChar(at + HEADER + 2 * i) == ids[i];
    }
    return same;
  }

  private int indexAt(int slot) {
    return dataBytes + slot * Integer.BYTES;
  }

  private ByteBuffer memory() {
    ByteBuffer data = memory;
    if (data == null) {
      data = budget.outsideHeap().apply(indexAt(indexSlots));
      memory = data;
    }
    return data;
  }
}
