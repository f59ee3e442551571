package dev.gpuagent.analysis.findings;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The idle time that would vanish with some calls, by the pieces that it lies in. */
final class AvoidableIdleTime {
  /** One line lies next to few others, so more would be noise. */
  private static final int PARTS = 512;

  /** If the thread then waits for work, the device would have stood idle anyway. */
  private record Part(Pieces pieces, @Nullable Pieces then) {}

  private final Map<Part, Long> parts = new HashMap<>();

  private final @Nullable AvoidableIdleTime whole;

  /** If it is a part of another, that gets all its time too. */
  AvoidableIdleTime(@Nullable AvoidableIdleTime whole) {
    this.whole = whole;
  }

  void add(Pieces pieces, @Nullable Pieces then, long nanoseconds) {
    if (whole != null) {
      whole.add(pieces, then, nanoseconds);
    }
    Part part = new Part(pieces, then);
    if (nanoseconds > 0 && (parts.size() < PARTS || parts.containsKey(part))) {
      parts.merge(part, nanoseconds, Long::sum);
    }
  }

  /** As far as each piece is still unexplained: no finding has promised that time yet. */
  Map<Pieces, Long> within(Map<Pieces, Long> unexplained) {
    Map<Pieces, Long> sums = new HashMap<>();
    parts.forEach(
        (part, ns) -> {
          double working = part.then == null ? 1 : 1 - part.then.waitingShare();
          sums.merge(part.pieces, Math.round(ns * working), Long::sum);
        });
    sums.replaceAll((pieces, ns) -> Math.min(ns, unexplained.getOrDefault(pieces, 0L)));
    return sums;
  }
}
