package dev.gpuagent.model.totals;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One kind of sums of a table, by a key that can fold. */
final class Section<K, V extends Section.Sums<V>> {
  final Map<K, V> entries = new LinkedHashMap<>();
  final int entryBytes;
  private final Folding folding;
  private final Fold<K> fold;
  private final Function<K, V> create;

  /** What is added up. */
  interface Sums<V> {
    void add(V other);

    /** The heavier it is, the longer its key keeps its detail. */
    long weight();
  }

  /** Gives the form that a key has now. */
  interface Fold<K> {
    K apply(K key, long weight);
  }

  Section(Folding folding, int entryBytes, Fold<K> fold, Function<K, V> create) {
    this.folding = folding;
    this.entryBytes = entryBytes;
    this.fold = fold;
    this.create = create;
  }

  V get(K key) {
    V sums = entries.get(key);
    return sums != null ? sums : open(fold.apply(key, 0));
  }

  void refold() {
    for (K key : List.copyOf(entries.keySet())) {
      V sums = requireNonNull(entries.get(key));
      K folded = fold.apply(key, sums.weight());
      if (!folded.equals(key)) {
        open(folded).add(sums);
        entries.remove(key);
        folding.rowBytes -= entryBytes;
      }
    }
  }

  /** Removes each entry once the action has taken it, so that it can go on after a fault. */
  void drain(BiConsumer<K, V> action) {
    for (Iterator<Map.Entry<K, V>> all = entries.entrySet().iterator();
        all.hasNext();
        all.remove()) {
      Map.Entry<K, V> entry = all.next();
      action.accept(entry.getKey(), entry.getValue());
    }
  }

  private V open(K key) {
    V sums = entries.get(key);
    if (sums == null) {
      sums = create.apply(key);
      entries.put(key, sums);
      folding.rowBytes += entryBytes;
    }
    return sums;
  }
}
