package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimeBins;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of gaps that have one reason and about one length. Most are too short for a sample, so
 * the samples that fell into some speak for all. A long sleep thus says nothing of the short pieces
 * between the same two lines.
 */
final class Pieces {
  static final Set<StackSample.State> WORKING =
      Set.of(StackSample.State.RUNNING, StackSample.State.NATIVE);

  /** What a sample showed. */
  record Sight(StackSample.State state, CallPath path, Place place) {}

  final IdleTime.Reason reason;

  /** Of the call that the thread was in, or else went on to. */
  final Place place;

  /** Whether each is under about a millisecond. */
  final boolean brief;

  /** Whether they lie between the calls of one native method. Samples know better. */
  boolean isWithinLibrary;

  long nanoseconds;
  long count;
  @Nullable TimeBins overTime;

  final Map<Sight, Long> weights = new HashMap<>();
  private final Map<StackSample.State, Long> stateWeights = new EnumMap<>(StackSample.State.class);
  private final boolean handOver;
  private long allWeight;

  /**
   * In how many pieces there was a sample, and one of each state; and the latest of those pieces.
   */
  private long sampled;

  private long latestSampled;
  private final Map<StackSample.State, Long> sampledIn = new EnumMap<>(StackSample.State.class);
  private final Set<StackSample.State> latestStates = EnumSet.noneOf(StackSample.State.class);

  /** In a hand-over, the gap is ended by another thread than the one that launched before it. */
  Pieces(IdleTime.Reason reason, Place place, boolean brief, boolean handOver) {
    this.reason = reason;
    this.place = place;
    this.brief = brief;
    this.handOver = handOver;
  }

  void see(Sight sight, long weight) {
    weights.merge(sight, weight, Long::sum);
    stateWeights.merge(sight.state, weight, Long::sum);
    allWeight += weight;
    if (latestSampled != count) {
      latestSampled = count;
      sampled++;
      latestStates.clear();
    }
    if (latestStates.add(sight.state)) {
      sampledIn.merge(sight.state, 1L, Long::sum);
    }
  }

  /** A piece in which the thread both worked and waited counts for each. */
  double countIn(StackSample.State state) {
    double seen = sampled == 0 ? 0 : (double) sampledIn.getOrDefault(state, 0L) / sampled;
    return count * Math.max(handOver ? 0 : seen, (double) timeIn(state) / nanoseconds);
  }

  /** The time that so much of the samples' weight stands for. */
  long timeOf(long weight) {
    return allWeight == 0
        ? 0
        : Math.round((double) nanoseconds * weight / (allWeight + unseenWeight()));
  }

  /** Those of all states add up to the whole. */
  long timeIn(StackSample.State state) {
    return switch (state) {
      case WAITING -> waitingNs();
      case AGENT -> Math.min(nanoseconds - waitingNs(), sampledNs(state));
      case NATIVE ->
          allWeight == 0 && isWithinLibrary ? workingNs() : Math.min(workingNs(), sampledNs(state));
      case RUNNING -> workingNs() - timeIn(StackSample.State.NATIVE);
    };
  }

  /** In Java or in native code. */
  long workingNs() {
    return nanoseconds - waitingNs() - timeIn(StackSample.State.AGENT);
  }

  /** The commonest of something in the samples of those states. Null if that is nothing. */
  static <T> @Nullable T chief(
      List<Pieces> all, Set<StackSample.State> states, Function<Sight, @Nullable T> of) {
    Map<Optional<T>, Long> times = new LinkedHashMap<>();
    for (Pieces pieces : all) {
      pieces.weights.forEach(
          (sight, weight) -> {
            if (states.contains(sight.state)) {
              times.merge(Optional.ofNullable(of.apply(sight)), pieces.timeOf(weight), Long::sum);
            }
          });
    }
    return times.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .flatMap(Map.Entry::getKey)
        .orElse(null);
  }

  static @Nullable String chiefLibrary(List<Pieces> all) {
    return chief(all, Set.of(StackSample.State.NATIVE), sight -> sight.path.library());
  }

  private long sampledNs(StackSample.State state) {
    return timeOf(stateWeights.getOrDefault(state, 0L));
  }

  private long waitingNs() {
    return allWeight == 0 && handOver
        ? nanoseconds
        : timeOf(stateWeights.getOrDefault(StackSample.State.WAITING, 0L) + unseenWeight());
  }

  /** A thread that takes over is sampled while it runs. Before that it waited, or did not exist. */
  private long unseenWeight() {
    return handOver ? Math.max(0, nanoseconds - allWeight) : 0;
  }

  double waitingShare() {
    return (double) timeIn(StackSample.State.WAITING) / nanoseconds;
  }
}
