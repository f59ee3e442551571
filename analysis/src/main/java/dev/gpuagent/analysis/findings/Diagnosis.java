package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.SiteRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gathers evidence from the timelines of any number of processes, and draws the findings. */
public final class Diagnosis {
  private static final int LEAST_WINDOW = 2048;

  final Limits limits;
  private final IdleTotals idle;
  private final Map<CallStats.Key, CallStats> stats = new LinkedHashMap<>();
  private final List<Chronology> processes = new ArrayList<>();

  private boolean hasUnseenWork;

  /** How many chronologies have events waiting. */
  int holding;

  long operations;

  /** For a command, which has a JVM to itself. */
  public Diagnosis() {
    this(64 << 20);
  }

  public Diagnosis(long heapBytes) {
    limits = new Limits(heapBytes);
    idle = new IdleTotals(limits);
  }

  /** The shift turns the process's times into those since the start of the first recording. */
  public Chronology newChronology(SiteRules rules, long shiftNs) {
    Chronology chronology =
        new Chronology(
            this, new IdleGaps(idle, limits.history(), shiftNs), rules, processes.size());
    processes.add(chronology);
    return chronology;
  }

  /** From now on, no time is taken to be idle for sure. */
  public void noteUnseenWork() {
    hasUnseenWork = true;
  }

  public List<IdleTime> idleTimes() {
    return hasUnseenWork ? idle.unexplained() : idle.longestFirst();
  }

  /** How many operations it has seen. */
  public long operations() {
    return operations;
  }

  /**
   * In order of rank. Each says so if the program made more operations than were seen.
   *
   * @param wallNs the length of the whole run
   * @param caller gives the line that called a helper of the program's, if a stack has one
   */
  public List<Finding> findings(
      long allOperations,
      List<CallRow> allCalls,
      long wallNs,
      Function<CallPath, @Nullable String> caller,
      UnaryOperator<String> shortName) {
    boolean whole = operations >= allOperations;
    Collection<CallStats> calls = stats.values();
    Extrapolation run =
        whole
            ? new Extrapolation(idle.activeNs)
            : new Extrapolation(idle.activeNs, wallNs, processes.size(), calls, allCalls);
    Map<Pieces, Long> unexplained = hasUnseenWork ? new HashMap<>() : idle.whileRunning();
    List<Draft> drafts = new Rules(calls, unexplained, run, processes.size()).apply();
    drafts.addAll(LaunchRules.apply(calls, run, shortName));
    drafts.addAll(IdleRule.apply(unexplained, run, idle.activeNs, wallNs));
    String scope =
        " The cost is estimated from " + operations + " of the " + allOperations + " operations.";
    return Problems.of(
        new SideBySide(processes, calls).savings(drafts, wallNs),
        run.wholeNs,
        wallNs,
        whole ? "" : scope,
        caller);
  }

  CallStats stats(Place place, Call call) {
    CallStats.Key key = new CallStats.Key(place, call.name(), call.kind());
    if (stats.size() >= limits.lines() && !stats.containsKey(key)) {
      key = new CallStats.Key(Place.UNKNOWN, "other calls", call.kind());
    }
    return stats.computeIfAbsent(key, CallStats::new);
  }

  /** Chronologies that are read side by side share one budget of memory. */
  int window() {
    return Math.max(LEAST_WINDOW, limits.waiting() / holding);
  }
}
