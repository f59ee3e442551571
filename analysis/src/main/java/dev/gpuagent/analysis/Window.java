package dev.gpuagent.analysis;

import dev.gpuagent.model.Units;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** The part of a run to report on, in nanoseconds from the start of its first recording. */
public record Window(long fromNs, long toNs) {
  /** Far enough for any run, and near enough to add a clock's time to. */
  private static final long FAR_NS = Long.MAX_VALUE / 4;

  public static final Window ALL = new Window(-FAR_NS, FAR_NS);

  /** In order of time, with those that overlap joined. */
  public static List<Window> union(List<Window> windows) {
    Deque<Window> joined = new ArrayDeque<>();
    for (Window next : windows.stream().sorted(Comparator.comparingLong(Window::fromNs)).toList()) {
      Window first =
          !joined.isEmpty() && joined.getLast().toNs >= next.fromNs ? joined.removeLast() : next;
      joined.add(new Window(first.fromNs, Math.max(first.toNs, next.toNs)));
    }
    return List.copyOf(joined);
  }

  public boolean isAll() {
    return equals(ALL);
  }

  public String describe() {
    return "from "
        + (fromNs == ALL.fromNs ? "its start" : Units.time(fromNs))
        + " to "
        + (toNs == ALL.toNs ? "its end" : Units.time(toNs));
  }
}
