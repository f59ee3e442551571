package dev.gpuagent.instrumentation.natives;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.recorder.Losses;
import java.util.Objects;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of ranges.c: the ranges that native code opens. A Java range takes those that are
 * open into its path, so a thread's path is that of its Java range, and the native ones since.
 */
public final class NativeRanges {
  /** The request of nvtx_copies.c. */
  private static final int WANTED = 16;

  private static final int MAX_PATH_BYTES = 640;
  private static final int CACHED_PATHS = 128;

  /** A track on the timeline is a thread's, so each lane has an id that no thread does. */
  private static final long FIRST_LANE_ID = 2_000_000_000;

  /** Entries never change, so a race is harmless. */
  private final @Nullable Nested[] cache = new Nested[CACHED_PATHS];

  private volatile boolean inUse;
  private long leftOut;

  private record Nested(@Nullable String outer, long hash, @Nullable String path) {}

  /** The path of the calling thread's native ranges, within that of its Java range. */
  public @Nullable String ownWithin(@Nullable String outer) {
    long hash = inUse ? hashOwn(null) : 0;
    if (hash == 0) {
      return outer;
    }
    Nested known = find(outer, hash);
    if (known != null) {
      return known.path;
    }
    byte[] names = new byte[MAX_PATH_BYTES];
    return nest(outer, hashOwn(names), names);
  }

  /** From now on, the calling thread's work is in no native range from before that time. */
  public void skipOwnBefore(long timeNs) {
    if (inUse) {
      setFloor(timeNs);
    }
  }

  /** Takes what {@link LibraryListener} has asked for. */
  void open(int wanted) {
    if ((wanted & WANTED) != 0 && !inUse) {
      leftOut = countLeftOut();
      inUse = true;
    }
  }

  /** The same as {@link #ownWithin}, for a call that a hook has seen. */
  @Nullable String within(@Nullable String outer, Message call) {
    if (!call.has(Message.RANGES)) {
      return outer;
    }
    long hash = call.hash(Message.RANGES);
    Nested known = find(outer, hash);
    return known != null ? known.path : nest(outer, hash, call.bytes(Message.RANGES));
  }

  void reportLeftOut(Losses losses) {
    long count = inUse ? countLeftOut() : leftOut;
    if (count > leftOut) {
      losses.add(
          Loss.Kind.UNRECORDED,
          "slices of NVTX ranges, which were too many for the timeline",
          count - leftOut);
      leftOut = count;
    }
  }

  /** Takes a {@link Message#RANGE}. */
  static RangeSpan spanOf(Message range, String threadName) {
    long lane = range.handle();
    return new RangeSpan(
        lane == 0
            ? new JavaThread(range.thread(), threadName)
            : new JavaThread(FIRST_LANE_ID + lane, "NVTX started ranges"),
        namesIn(range.bytes(Message.RANGES)).nextToken(),
        range.startNs(),
        range.endNs());
  }

  private @Nullable Nested find(@Nullable String outer, long hash) {
    Nested known = cache[slotOf(outer, hash)];
    return known != null && known.hash == hash && Objects.equals(known.outer, outer) ? known : null;
  }

  private @Nullable String nest(@Nullable String outer, long hash, byte[] names) {
    String path = outer;
    for (StringTokenizer each = namesIn(names); each.hasMoreTokens(); ) {
      path = RangePaths.of(path, each.nextToken());
    }
    cache[slotOf(outer, hash)] = new Nested(outer, hash, path);
    return path;
  }

  private static StringTokenizer namesIn(byte[] names) {
    return new StringTokenizer(new String(names, UTF_8), "\0");
  }

  private static int slotOf(@Nullable String outer, long hash) {
    return ((int) hash ^ Objects.hashCode(outer)) & (CACHED_PATHS - 1);
  }

  private static native long hashOwn(byte @Nullable [] names);

  private static native void setFloor(long timeNs);

  private static native long countLeftOut();
}
