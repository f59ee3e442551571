package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.recorder.OpenInstance;
import dev.gpuagent.recorder.OpenRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request of a distributed trace: a range that any thread may be in for a while. It lies in the
 * ranges in which it began, but never in another request.
 */
public final class Request {
  public final OpenRequest open;

  private final @Nullable String pathAround;
  private final String path;
  private final @Nullable OpenInstance around;

  /** It holds this until it ends. */
  private final OpenInstance instance;

  private Request(
      OpenRequest open,
      @Nullable String pathAround,
      @Nullable OpenInstance around,
      boolean isWhole,
      long startNs) {
    this.open = open;
    this.pathAround = pathAround;
    this.around = around;
    path = RangePaths.join(pathAround, RangePaths.UNNAMED);
    instance =
        new OpenInstance(
            path,
            isWhole ? open.root.traceId() : null,
            startNs,
            open,
            around == null ? List.of() : List.of(around));
  }

  /** One that the calling thread begins now. */
  public static Request begin(Invocation call, RootSpan root, String name) {
    OpenRange range = call.thread.innermostRange();
    boolean inAnother = range != null && range.request != null;
    long nowNs = call.thread.now();
    return new Request(
        new OpenRequest(root, name, nowNs),
        inAnother ? null : call.thread.rangePath(call.ranges().session()),
        inAnother || range == null ? null : range.holdInstance(),
        call.ranges().seesAllCalls.getAsBoolean(),
        nowNs);
  }

  /** One whose beginning was not seen, or has been forgotten. It is a range, but no instance. */
  public static Request metLate(RootSpan root, String name) {
    long nowNs = System.nanoTime();
    return new Request(OpenRequest.old(root, name), null, null, false, nowNs);
  }

  /** Its name is final now. Its work goes on while any thread is in it. */
  public void end() {
    if (open.end()) {
      instance.close();
      instance.release();
    }
  }

  /** The range for a thread that turns away from it. */
  @Nullable OpenRange rangeAround(ThreadState thread, Ranges ranges) {
    return pathAround == null
        ? null
        : new OpenRange(
            ranges.number, thread.identity(), pathAround, 1, null, OpenInstance.hold(around));
  }

  /** The range for a thread that turns to it. What that has open besides lies within. */
  OpenRange rangeFor(ThreadState thread, Ranges ranges) {
    OpenRange range = thread.innermostRange();
    boolean inAnother = range != null && range.request != null;
    String inner =
        inAnother ? null : RangePaths.beyond(thread.rangePath(ranges.session()), pathAround);
    OpenInstance own = OpenInstance.hold(instance);
    if (own == null) {
      own = new OpenInstance(path, null, thread.now(), open, List.of());
      own.close();
    }
    OpenInstance other = range == null || inAnother ? null : range.holdInstance();
    if (other != null && own.liesIn(other)) {
      other.release();
    } else if (other != null) {
      own = new OpenInstance(path, null, thread.now(), null, List.of(own, other));
    }
    return new OpenRange(
        ranges.number,
        thread.identity(),
        inner == null ? path : RangePaths.join(path, inner),
        1,
        this,
        own);
  }
}
