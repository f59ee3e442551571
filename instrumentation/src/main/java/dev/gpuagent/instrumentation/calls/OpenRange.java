package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.recorder.OpenInstance;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A range of the {@code api} module, until it is closed. */
public final class OpenRange {
  /** Deeper ranges are on the timeline, but add to the totals of the one at this depth. */
  private static final int MAX_DEPTH = 32;

  /** The {@link Session#number} of the recording in which it counts. */
  final int recording;

  private final @Nullable OpenRange outer;
  private final JavaThread thread;
  private final String name;
  private final String path;
  private final int depth;
  private final long startNs;

  /** The innermost one that its work counts in, which it holds. */
  private final @Nullable OpenInstance instance;

  private final boolean ownsInstance;
  private final AtomicBoolean closed = new AtomicBoolean();

  OpenRange(
      Session session,
      @Nullable OpenRange outer,
      JavaThread thread,
      String name,
      @Nullable String id,
      long startNs) {
    recording = session.number;
    this.depth = outer == null ? 1 : outer.depth + 1;
    // Not linked to one that is too deep itself, so ranges that are never closed make no long
    // chain.
    this.outer = outer != null && outer.depth > MAX_DEPTH ? outer.outer : outer;
    this.thread = thread;
    this.name = name;
    this.path =
        outer != null && depth > MAX_DEPTH
            ? outer.path
            : RangePaths.of(outer == null ? null : outer.path, name);
    this.startNs = startNs;
    OpenInstance around = outer == null ? null : OpenInstance.hold(outer.instance);
    OpenInstance own =
        id == null || depth > MAX_DEPTH
            ? null
            : session.recorder.sink.instances.open(path, id, startNs, around);
    ownsInstance = own != null;
    instance = ownsInstance ? own : around;
  }

  private OpenRange(OpenRange original) {
    recording = original.recording;
    outer = null;
    thread = original.thread;
    name = original.name;
    path = original.path;
    depth = original.depth;
    startNs = original.startNs;
    instance = OpenInstance.hold(original.instance);
    ownsInstance = false;
  }

  /** One that work counts in as in this one, but that stays open when this one is closed. */
  OpenRange copy() {
    return new OpenRange(this);
  }

  /** False if it was closed before. */
  boolean close() {
    boolean first = !closed.getAndSet(true);
    if (first && instance != null) {
      if (ownsInstance) {
        instance.close();
      }
      instance.release();
    }
    return first;
  }

  RangeSpan spanUntil(long nowNs) {
    return new RangeSpan(thread, name, startNs, Math.max(startNs, nowNs));
  }

  /** A range can be closed out of turn, or by another thread. */
  static @Nullable OpenRange innermost(@Nullable OpenRange latest) {
    OpenRange range = latest;
    while (range != null && range.closed.get()) {
      range = range.outer;
    }
    return range;
  }

  long threadId() {
    return thread.id();
  }

  String path() {
    return path;
  }

  int instanceNumber() {
    return instance == null ? 0 : instance.number;
  }
}
