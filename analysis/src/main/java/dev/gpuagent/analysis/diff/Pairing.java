package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Pairs the items of two runs off, by one rule after another. */
final class Pairing<T> {
  /** One side is null for an item that has no partner. */
  record Pair<T>(@Nullable T before, @Nullable T after) {
    T latest() {
      return requireNonNull(after == null ? before : after);
    }

    T earliest() {
      return requireNonNull(before == null ? after : before);
    }

    Change change(Function<T, Cost> cost) {
      return new Change(
          before == null ? Cost.NONE : cost.apply(before),
          after == null ? Cost.NONE : cost.apply(after));
    }
  }

  private final Set<T> before;
  private final Set<T> after;
  private final List<Pair<T>> pairs = new ArrayList<>();

  Pairing(List<T> before, List<T> after) {
    this.before = new LinkedHashSet<>(before);
    this.after = new LinkedHashSet<>(after);
  }

  /** Where both runs have equally many items left under a key, pairs them in order. */
  Pairing<T> by(Function<T, Object> key) {
    return pair(key, (items, partners) -> items.size() == partners.size());
  }

  /** The same, where each has just one. */
  Pairing<T> bySole(Function<T, Object> key) {
    return pair(key, (items, partners) -> items.size() == 1 && partners.size() == 1);
  }

  /** Pairs whatever is left, in order. */
  Pairing<T> inOrder() {
    return pair(item -> "", (items, partners) -> true);
  }

  List<Pair<T>> pairs() {
    List<Pair<T>> all = new ArrayList<>(pairs);
    before.forEach(item -> all.add(new Pair<>(item, null)));
    after.forEach(item -> all.add(new Pair<>(null, item)));
    return all;
  }

  private Pairing<T> pair(Function<T, Object> key, BiPredicate<List<T>, List<T>> fit) {
    Map<Object, List<T>> later = after.stream().collect(groupingBy(key));
    before.stream()
        .collect(groupingBy(key))
        .forEach(
            (shared, items) -> {
              List<T> partners = later.getOrDefault(shared, List.of());
              if (fit.test(items, partners)) {
                for (int i = 0; i < Math.min(items.size(), partners.size()); i++) {
                  pairs.add(new Pair<>(items.get(i), partners.get(i)));
                  before.remove(items.get(i));
                  after.remove(partners.get(i));
                }
              }
            });
    return this;
  }
}
