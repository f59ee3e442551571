package dev.gpuagent.analysis.fold;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/** A table with a limit in bytes. The fuller it is, the more detail a new key gives up. */
final class FoldingMap<K, V> {
  private final Map<K, V> entries = new LinkedHashMap<>();
  private final long maxBytes;
  private final ToIntFunction<K> bytesOf;
  private final Function<K, V> create;
  private final List<UnaryOperator<K>> foldings;
  private long bytes;

  /** The last of the foldings must leave only a few different keys, as these always get in. */
  FoldingMap(
      long maxBytes,
      ToIntFunction<K> bytesOf,
      Function<K, V> create,
      List<UnaryOperator<K>> foldings) {
    this.maxBytes = maxBytes;
    this.bytesOf = bytesOf;
    this.create = create;
    this.foldings = foldings;
  }

  V get(K whole) {
    K key = whole;
    V value = entries.get(key);
    for (int i = 0;
        value == null && i < foldings.size() && bytes >= maxBytes / foldings.size() * (i + 1);
        i++) {
      key = foldings.get(i).apply(key);
      value = entries.get(key);
    }
    if (value == null) {
      value = create.apply(key);
      entries.put(key, value);
      bytes += bytesOf.applyAsInt(key);
    }
    return value;
  }

  void forEach(BiConsumer<K, V> action) {
    entries.forEach(action);
  }
}
