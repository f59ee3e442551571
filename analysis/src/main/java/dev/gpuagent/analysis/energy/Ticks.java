package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.EnergyStep;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** One source's steps for an epoch, on the sensor's lagging clock. */
final class Ticks {
  final Quantity source;

  /** At the times that the readings carry. */
  final List<EnergyStep> stamped = new ArrayList<>();

  final boolean jumped;

  /** The ticks in which another process was on the device. */
  final BitSet contended = new BitSet();

  final long[] readNs;
  final long periodNs;
  private final Map<Beat, List<EnergyStep>> byBeat = new EnumMap<>(Map.of(Beat.STAMPED, stamped));

  /** There must be two readings at least. */
  Ticks(List<SensorSample> readings, LongPredicate contendedAt) {
    source = readings.get(0).quantity();
    readNs = readings.stream().mapToLong(SensorSample::timeNs).toArray();
    periodNs = Beat.periodNs(readNs);
    PowerIntegrator integrator = new PowerIntegrator();
    for (SensorSample reading : readings) {
      EnergyStep tick = integrator.add(source, reading.timeNs(), reading.value());
      if (tick != null) {
        contended.set(stamped.size(), contendedAt.test(tick.endNs()));
        stamped.add(tick);
      }
    }
    jumped = integrator.jumped();
  }

  /** The same ticks with their times moved onto a beat. */
  List<EnergyStep> on(Beat beat) {
    List<EnergyStep> ticks = byBeat.get(beat);
    if (ticks == null) {
      long[] evenNs = beat.even(readNs);
      ticks = stamped.stream().map(tick -> moved(tick, evenNs)).toList();
      byBeat.put(beat, ticks);
    }
    return ticks;
  }

  int size() {
    return stamped.size();
  }

  long startNs() {
    return stamped.get(0).startNs();
  }

  long endNs() {
    return stamped.get(size() - 1).endNs();
  }

  long measuredNs() {
    return stamped.stream().mapToLong(EnergyStep::lengthNs).sum();
  }

  double meanWatts() {
    return stamped.stream().mapToDouble(EnergyStep::joules).sum() * 1e9 / (double) measuredNs();
  }

  /**
   * Over how long a reading may average, likeliest first; 0 for the whole tick. A stated window
   * comes from a table of boards, so the readings may overrule it.
   */
  List<Long> windowsNs(long statedInstantNs, long statedAverageNs) {
    long instantNs = statedInstantNs > 0 ? statedInstantNs : periodNs / 4;
    Stream<Long> windows =
        switch (source) {
          // A counter may do no more than add up the instant readings.
          case ENERGY -> Stream.of(0L, instantNs < periodNs * 0.8 ? instantNs : periodNs / 4);
          case INSTANT_POWER -> Stream.of(statedInstantNs, 0L, instantNs);
          default -> Stream.of(statedAverageNs, 0L, instantNs, 1_000_000_000L);
        };
    return windows.distinct().toList();
  }

  /** A counter's tick keeps its joules, and any other its watts. */
  private EnergyStep moved(EnergyStep tick, long[] evenNs) {
    long startNs = evenNs[Arrays.binarySearch(readNs, tick.startNs())];
    long endNs = evenNs[Arrays.binarySearch(readNs, tick.endNs())];
    return new EnergyStep(
        startNs,
        endNs,
        source == Quantity.ENERGY
            ? tick.joules()
            : tick.watts() * (double) (endNs - startNs) / 1e9);
  }
}
