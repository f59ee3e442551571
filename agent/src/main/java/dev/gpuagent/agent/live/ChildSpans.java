package dev.gpuagent.agent.live;

import static dev.gpuagent.model.SpanWork.MOST;

import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.recorder.OwnThreads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The spans of GPU work that wait to be sent. What finds no room is left out. */
final class ChildSpans {
  static final int BATCH = 512;

  private static final int SPAN_BYTES = 80;

  /** How many of the costliest kernels may keep spans of their own. */
  private static final int[] KEPT = {MOST - 1, 24, 16, 8, 0};

  private final int room;
  private final Deque<Request> waiting = new ArrayDeque<>();
  private int size;
  private boolean leftOut;
  private volatile @Nullable Thread reader;

  /** Each is one span. */
  record Request(RootSpan root, List<SpanWork> work) {}

  ChildSpans(int bytes) {
    room = Math.max(2 * MOST, bytes / SPAN_BYTES);
  }

  synchronized void add(RootSpan root, List<SpanWork> work) {
    if (size + MOST > room) {
      leftOut = true;
      return;
    }
    waiting.add(new Request(root, merged(work, root.id())));
    size += waiting.getLast().work.size();
    if (isFillingUp()) {
      wake();
    }
  }

  /** The oldest requests, with about a batch of spans. */
  synchronized List<Request> take() {
    List<Request> taken = new ArrayList<>();
    for (int before = size; !waiting.isEmpty() && before - size < BATCH; ) {
      taken.add(waiting.element());
      size -= waiting.remove().work.size();
    }
    return taken;
  }

  synchronized boolean hasLeftOut() {
    return leftOut;
  }

  /** For one thread. It returns sooner when much has gathered, and at {@link #wake}. */
  void await(long nanoseconds) {
    reader = Thread.currentThread();
    if (!isFillingUp()) {
      OwnThreads.pause(nanoseconds);
    }
  }

  void wake() {
    LockSupport.unpark(reader);
  }

  /**
   * One for each span, line and kernel. If those are too many, the slightest lose these in turn.
   */
  static List<SpanWork> merged(List<SpanWork> all, long rootSpan) {
    List<SpanWork> named =
        joined(all, one -> Arrays.asList(one.span(), one.site(), one.name(), one.device()));
    if (named.size() <= MOST) {
      return named;
    }
    named.sort(Comparator.comparingLong(one -> -one.gpuNs()));
    for (Function<SpanWork, Object> key :
        List.<Function<SpanWork, Object>>of(
            one -> Arrays.asList(one.span(), one.site()), SpanWork::span)) {
      for (int kept : KEPT) {
        List<SpanWork> spans = joined(named.subList(kept, named.size()), key);
        if (kept + spans.size() <= MOST) {
          spans.addAll(0, named.subList(0, kept));
          return spans;
        }
      }
    }
    List<SpanWork> spans = new ArrayList<>(named.subList(0, MOST - 1));
    spans.add(joined(named.subList(MOST - 1, named.size()), one -> "").get(0).under(rootSpan));
    return spans;
  }

  private static List<SpanWork> joined(List<SpanWork> all, Function<SpanWork, Object> key) {
    Map<Object, SpanWork> joined = new LinkedHashMap<>();
    all.forEach(one -> joined.merge(key.apply(one), one, SpanWork::plus));
    return new ArrayList<>(joined.values());
  }

  private synchronized boolean isFillingUp() {
    return size >= Math.min(BATCH, room / 4);
  }
}
