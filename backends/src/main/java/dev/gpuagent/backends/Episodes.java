package dev.gpuagent.backends;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Tells a line's first failure from its retries, as some frameworks fail on purpose all day. */
final class Episodes {
  /** A line's episode ends when it has not failed for so long. */
  static final long QUIET_NS = 600_000_000_000L;

  // In any such time.
  private static final int MOST_NEWS = 3;
  private static final int MOST_LINES = 64;

  /** What becomes of a failure. */
  enum Turn {
    /** It goes into the trace, and to the user at once. */
    NEWS,
    /** It goes into the trace. */
    FIRST,
    /** It counts among the failed calls. */
    REPEAT
  }

  private final Map<Integer, Long> latestByLine = new HashMap<>();
  private final Deque<Long> news = new ArrayDeque<>();

  synchronized Turn turnOf(int line, long nowNs) {
    latestByLine.values().removeIf(latestNs -> nowNs - latestNs > QUIET_NS);
    news.removeIf(toldNs -> nowNs - toldNs > QUIET_NS);
    if ((latestByLine.size() >= MOST_LINES && !latestByLine.containsKey(line))
        || latestByLine.put(line, nowNs) != null) {
      return Turn.REPEAT;
    } else if (news.size() >= MOST_NEWS) {
      return Turn.FIRST;
    }
    news.add(nowNs);
    return Turn.NEWS;
  }
}
