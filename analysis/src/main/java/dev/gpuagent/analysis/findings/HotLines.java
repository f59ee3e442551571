package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.StackSample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds samples up by the innermost line of the program's own code. */
final class HotLines {
  private static final int LINES = 5;
  private static final double LEAST_SHARE = 0.05;

  /** By line, and within it by the method that the line called. */
  private final Map<String, Map<String, Long>> times = new TreeMap<>();

  /** Takes so much of the time that the pieces spent in those states. */
  void add(Pieces pieces, Set<StackSample.State> states, double share) {
    for (Map.Entry<Pieces.Sight, Long> seen : pieces.weights.entrySet()) {
      Place place = seen.getKey().place();
      if (states.contains(seen.getKey().state()) && place.site() != null) {
        long nanoseconds = Math.round(share * pieces.timeOf(seen.getValue()));
        Map<String, Long> callees = times.computeIfAbsent(place.site(), line -> new HashMap<>());
        callees.merge(requireNonNullElse(place.callee(), ""), nanoseconds, Long::sum);
      }
    }
  }

  /** The longest first. */
  List<Finding.Line> lines() {
    List<Finding.Line> lines = new ArrayList<>();
    times.forEach((frame, callees) -> lines.add(line(frame, callees)));
    lines.removeIf(line -> line.nanoseconds() <= 0);
    lines.sort(Comparator.comparingLong(Finding.Line::nanoseconds).reversed());
    double leastNs = LEAST_SHARE * lines.stream().mapToLong(Finding.Line::nanoseconds).sum();
    return lines.stream()
        .filter(
            line -> line.nanoseconds() >= Math.min(leastNs, (double) lines.get(0).nanoseconds()))
        .limit(LINES)
        .toList();
  }

  private static Finding.Line line(String frame, Map<String, Long> callees) {
    long ns = callees.values().stream().reduce(0L, Long::sum);
    Map.Entry<String, Long> chief =
        Collections.max(callees.entrySet(), Map.Entry.comparingByValue());
    boolean telling = !chief.getKey().isEmpty() && 2 * chief.getValue() >= ns;
    return new Finding.Line(frame, ns, telling ? "in " + chief.getKey() : "");
  }
}
