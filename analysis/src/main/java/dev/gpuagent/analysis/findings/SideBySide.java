package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.Units;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns costs that are summed over devices and processes into what the run would save. Two that
 * lose a second side by side end one second late, and not two.
 */
final class SideBySide {
  private static final double WORTH_SAYING = 1.1;

  private final List<Chronology> processes;
  private final Map<@Nullable String, BitSet> processesBySite = new HashMap<>();
  private final Map<BitSet, Double> known = new HashMap<>();
  private final BitSet all = new BitSet();

  SideBySide(List<Chronology> processes, Collection<CallStats> calls) {
    this.processes = processes;
    all.set(0, processes.size());
    for (CallStats call : calls) {
      processesBySite
          .computeIfAbsent(call.key.place().site(), site -> new BitSet())
          .or(call.processes);
    }
  }

  /** Estimates may overshoot, so what is promised for sure is also held to the run's length. */
  List<Draft> savings(List<Draft> drafts, long wallNs) {
    List<Draft> shared = drafts.stream().map(this::saving).toList();
    long promisedNs =
        shared.stream().filter(each -> !each.upperBound()).mapToLong(Draft::costNs).sum();
    double fits = promisedNs > wallNs ? (double) wallNs / promisedNs : 1;
    return shared.stream().map(each -> each.upperBound() ? each : each.times(fits, "")).toList();
  }

  private Draft saving(Draft draft) {
    double atOnce =
        known.computeIfAbsent(
            processesBySite.getOrDefault(draft.place().site(), all), this::atOnce);
    return draft.times(
        1 / atOnce,
        atOnce < WORTH_SAYING || draft.costNs() == 0
            ? ""
            : " Devices or processes that ran side by side lost %s in all."
                .formatted(Units.time(draft.costNs())));
  }

  /** How many of those processes' devices were in use at a time, on average. */
  private double atOnce(BitSet chosen) {
    List<Window> spans = chosen.stream().boxed().flatMap(i -> processes.get(i).spans()).toList();
    return Math.max(1, lengthNs(spans) / Math.max(1, lengthNs(Window.union(spans))));
  }

  private static double lengthNs(List<Window> spans) {
    return spans.stream().mapToDouble(span -> (double) (span.toNs() - span.fromNs())).sum();
  }
}
