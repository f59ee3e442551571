package dev.gpuagent.model.totals;

import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values that one part of the keys has. A value that is given up never comes back, so each that
 * is shown has all its work. Only a bit of its hash is remembered, which may turn a new value away
 * too.
 */
class Kept<T> {
  static final int ENTRY_BYTES = 100;

  /** The weight of a value that no key has. */
  private static final long UNUSED = -1;

  final Map<T, Entry<T>> entries = new LinkedHashMap<>();
  long bytes;
  private final BitSet givenUp = new BitSet(0);
  private final int hashBits;
  private final Predicate<T> isCoarsest;
  private final ToIntFunction<T> bytesOf;

  static final class Entry<T> {
    final T value;
    long weight;

    Entry(T value) {
      this.value = value;
    }
  }

  /** A value that {@code isCoarsest} is always kept. */
  Kept(int hashBits, Predicate<T> isCoarsest, ToIntFunction<T> bytesOf) {
    this.hashBits = hashBits;
    this.isCoarsest = isCoarsest;
    this.bytesOf = bytesOf;
  }

  /** The one copy of the value, which gains that weight; null if it was given up. */
  final @Nullable T keep(T value, long weight) {
    Entry<T> entry = entries.get(value);
    if (entry == null) {
      if (!givenUp.isEmpty() && givenUp.get(bitOf(value)) && !isCoarsest.test(value)) {
        return null;
      }
      entry = new Entry<>(copyOf(value));
      entries.put(entry.value, entry);
      bytes += ENTRY_BYTES + bytesOf.applyAsInt(value);
    }
    entry.weight = Math.max(0, entry.weight) + weight;
    return entry.value;
  }

  /** What to hold in the place of a new value. */
  T copyOf(T value) {
    return value;
  }

  /** Gives up the lightest part of the values, but keeps so many. False if it gave up none. */
  boolean giveUp(int parts, int least) {
    return giveUpAmong(heaviestFirst(), parts, least);
  }

  /** The values that can be given up. Equals keep their order, so a range follows its parent. */
  final List<T> heaviestFirst() {
    return entries.values().stream()
        .filter(entry -> !isCoarsest.test(entry.value))
        .sorted(Comparator.comparingLong(entry -> -entry.weight))
        .map(entry -> entry.value)
        .toList();
  }

  final boolean giveUpAmong(List<T> heaviestFirst, int parts, int least) {
    int count = heaviestFirst.size();
    for (int i = Math.max(least, count * (parts - 1) / parts); i < count; i++) {
      T value = heaviestFirst.get(i);
      givenUp.set(bitOf(value));
      entries.remove(value);
    }
    return count > least;
  }

  /** Lets the values that were given up come back. */
  final void forgive() {
    givenUp.clear();
  }

  /** Precedes a round in which every key keeps its values anew. */
  final void unweigh() {
    entries.values().forEach(entry -> entry.weight = UNUSED);
  }

  /** Follows it. */
  void dropUnused() {
    entries.values().removeIf(entry -> entry.weight == UNUSED);
    bytes =
        entries.keySet().stream().mapToLong(value -> ENTRY_BYTES + bytesOf.applyAsInt(value)).sum();
  }

  int hashOf(T value) {
    return value.hashCode();
  }

  private int bitOf(T value) {
    return Math.floorMod((hashOf(value) * 0x9E3779B1) >> 2, hashBits);
  }
}
