package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.recorder.Instances;
import dev.gpuagent.recorder.OpenInstance;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A range that Java code has opened, until it is closed. */
public final class OpenRange {
  /** Deeper ranges are on the timeline, but add to the totals of the one at this depth. */
  private static final int MAX_DEPTH = 32;

  /** The {@link Ranges#number} of the recording in which it counts. */
  final int recording;

  /** The one that it is, or lies in. */
  final @Nullable Request request;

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

  /** The path around it may go on past the outer one, with native ranges. */
  OpenRange(
      Ranges ranges,
      @Nullable OpenRange outer,
      @Nullable String pathAround,
      JavaThread thread,
      String name,
      @Nullable String id,
      long startNs) {
    recording = ranges.number;
    request = outer == null ? null : outer.request;
    this.depth = outer == null ? 1 : outer.depth + 1;
    // Not linked to one that is too deep itself, so ranges that are never closed make no long
    // chain.
    this.outer = outer != null && outer.depth > MAX_DEPTH ? outer.outer : outer;
    this.thread = thread;
    this.name = name;
    this.path = outer != null && depth > MAX_DEPTH ? outer.path : RangePaths.of(pathAround, name);
    this.startNs = startNs;
    OpenInstance around = outer == null ? null : outer.holdInstance();
    Session session = ranges.session();
    OpenInstance own =
        id == null || session == null || depth > MAX_DEPTH
            ? null
            : session.recorder.sink.instances.open(path, id, startNs, around);
    ownsInstance = own != null;
    instance = ownsInstance ? own : around;
  }

  /** One that is no slice, and takes over the caller's hold on the instance. */
  OpenRange(
      int recording,
      JavaThread thread,
      String path,
      int depth,
      @Nullable Request request,
      @Nullable OpenInstance instance) {
    this.recording = recording;
    this.thread = thread;
    this.path = path;
    this.depth = depth;
    this.request = request;
    this.instance = instance;
    outer = null;
    name = "";
    startNs = Long.MIN_VALUE;
    ownsInstance = false;
  }

  /**
   * One that work counts in as the thread's does now, but that stays open when its ranges close.
   */
  static @Nullable OpenRange copyOfAll(ThreadState thread, Ranges ranges) {
    String path = thread.rangePath(ranges.session());
    OpenRange innermost = thread.innermostRange();
    if (path == null) {
      return null;
    }
    return innermost == null
        ? new OpenRange(ranges.number, thread.identity(), path, 0, null, null)
        : innermost.copy(thread.identity(), path);
  }

  OpenRange copy() {
    return copy(thread, path);
  }

  private OpenRange copy(JavaThread owner, String wholePath) {
    return new OpenRange(recording, owner, wholePath, depth, request, holdInstance());
  }

  @Nullable OpenInstance holdInstance() {
    return OpenInstance.hold(instance);
  }

  /** Its work is that of so many instances. */
  void repeated(long times) {
    if (ownsInstance && instance != null) {
      instance.repeats = Math.max(1, times);
    }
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

  /** Without what lies before that time. */
  RangeSpan span(long sinceNs, long nowNs) {
    long fromNs = Math.max(startNs, sinceNs);
    return new RangeSpan(thread, name, fromNs, Math.max(fromNs, nowNs));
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

  long startNs() {
    return startNs;
  }

  String path() {
    return path;
  }

  /** For a call. A request may have begun before there was a recorder to tell. */
  int instanceNumber(Instances instances) {
    if (instance != null && !instance.isAdmitted()) {
      instances.admit(instance);
    }
    return instance == null ? 0 : instance.number;
  }

  /** 0 unless a call may have been given it. */
  int usedNumber() {
    return instance != null && instance.isAdmitted() ? instance.number : 0;
  }
}
