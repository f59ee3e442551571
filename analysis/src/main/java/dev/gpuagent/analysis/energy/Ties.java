package dev.gpuagent.analysis.energy;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the columns of an epoch that keep in step, and keeps one tie for each set of keys. */
final class Ties {
  /** The cosine between two columns' parts of the ticks. */
  private static final double IN_STEP = 0.95;

  /** A key's place in a tie, and the tie's in the key's share. */
  private static final int MEMBER_BYTES = 200;

  private final Map<Set<KeyEnergy>, EnergyShare.Tie> ties = new HashMap<>();
  private long membersLeft;

  Ties(long maxBytes) {
    membersLeft = maxBytes / MEMBER_BYTES;
  }

  /** Gives the tie of each column that has one. The tie has been told the error of their sum. */
  Map<Integer, EnergyShare.Tie> find(Epoch epoch, ShareErrors errors, double[] columnErrors) {
    Map<Integer, EnergyShare.Tie> found = new HashMap<>();
    for (BitSet columns : inStep(epoch.idle, errors)) {
      tie(epoch, columns, errors, columnErrors, found);
    }
    // One that runs in two loops keeps in step with neither's work alone.
    BitSet entangled = new BitSet();
    IntStream.range(0, epoch.idle)
        .filter(
            column -> !found.containsKey(column) && errors.entangled(column, columnErrors[column]))
        .forEach(entangled::set);
    tie(epoch, entangled, errors, columnErrors, found);
    return found;
  }

  private void tie(
      Epoch epoch,
      BitSet columns,
      ShareErrors errors,
      double[] columnErrors,
      Map<Integer, EnergyShare.Tie> found) {
    double seconds =
        columns.stream().mapToDouble(column -> epoch.curves.columns.get(column).seconds()).sum();
    if (columns.cardinality() < 2 || seconds * 1e9 < (double) epoch.ticks.periodNs) {
      return;
    }
    double jointError = errors.errorJoules(columns);
    Set<KeyEnergy> keys = new HashSet<>();
    columns.stream().forEach(column -> keys.addAll(epoch.curves.columns.get(column).members()));
    int newMembers = ties.containsKey(keys) ? 0 : keys.size();
    if (jointError < columns.stream().mapToDouble(column -> columnErrors[column]).sum() / 2
        && newMembers <= membersLeft) {
      membersLeft -= newMembers;
      EnergyShare.Tie tie = ties.computeIfAbsent(keys, unused -> new EnergyShare.Tie());
      tie.jointErrorJoules += jointError;
      columns.stream().forEach(column -> found.put(column, tie));
    }
  }

  private static List<BitSet> inStep(int columns, ShareErrors errors) {
    List<BitSet> sets = new ArrayList<>();
    for (int column = 0; column < columns; column++) {
      int own = column;
      BitSet joined = new BitSet();
      joined.set(own);
      List<BitSet> near =
          sets.stream()
              .filter(set -> set.stream().anyMatch(other -> errors.cosine(own, other) > IN_STEP))
              .toList();
      near.forEach(joined::or);
      sets.removeAll(near);
      sets.add(joined);
    }
    return sets;
  }
}
