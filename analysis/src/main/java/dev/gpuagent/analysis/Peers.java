package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the stragglers among hosts, processes or devices, by the programs that each ran. */
final class Peers {
  /** This many times the usual time makes a straggler. */
  private static final double STRAGGLER_FACTOR = 1.5;

  /** For each program, the GPU time of each member that ran it. */
  private final Map<Long, Map<String, Long>> times = new HashMap<>();

  private final Map<String, Long> totals = new LinkedHashMap<>();

  void add(String member, long program, long gpuNs) {
    times.computeIfAbsent(program, unused -> new HashMap<>()).merge(member, gpuNs, Long::sum);
    totals.merge(member, gpuNs, Long::sum);
  }

  /** The slowest first. A member's usual time is the sum of the medians of its programs. */
  List<String> stragglers() {
    Map<String, Long> usual = new HashMap<>();
    for (Map<String, Long> members : times.values()) {
      long medianNs = lowerMedian(members.values());
      members.keySet().forEach(member -> usual.merge(member, medianNs, Long::sum));
    }
    return totals.entrySet().stream()
        .filter(
            each -> each.getValue() > STRAGGLER_FACTOR * requireNonNull(usual.get(each.getKey())))
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The lower one, so that the slower of two can stand out. */
  private static long lowerMedian(Collection<Long> values) {
    return values.stream().sorted().toList().get((values.size() - 1) / 2);
  }
}
