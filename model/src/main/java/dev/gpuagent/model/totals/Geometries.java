package dev.gpuagent.model.totals;

import dev.gpuagent.model.Geometry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The time of one row's launches by their geometry. A program may give each launch other sizes, so
 * only a few are kept, by the algorithm Space-Saving: any that has a large part of the time stays.
 */
public final class Geometries {
  static final int MOST = 8;
  private static final int ENTRY_BYTES = 250;

  private final Folding folding;
  private final List<Entry> entries = new ArrayList<>(0);

  private static final class Entry {
    final Geometry geometry;
    long gpuNs;

    /** With that of the entries whose place it took. */
    long weight;

    Entry(Geometry geometry, long weight) {
      this.geometry = geometry;
      this.weight = weight;
    }
  }

  Geometries(Folding folding) {
    this.folding = folding;
  }

  /** Exact unless there were too many, and else never too much. */
  public Map<Geometry, Long> times() {
    Map<Geometry, Long> times = new LinkedHashMap<>();
    entries.forEach(entry -> times.put(entry.geometry, entry.gpuNs));
    return times;
  }

  void add(@Nullable Geometry geometry, long gpuNs) {
    if (geometry != null && folding.geometriesKept > 0) {
      Entry entry = entryOf(geometry);
      entry.gpuNs += gpuNs;
      entry.weight += gpuNs;
    }
  }

  /** Gives up those that are too many now, and tells what the rest take. */
  long trim() {
    while (entries.size() > folding.geometriesKept) {
      removeLightest();
    }
    return (long) ENTRY_BYTES * entries.size();
  }

  private Entry entryOf(Geometry geometry) {
    for (int i = 0; i < entries.size(); i++) {
      if (Objects.equals(entries.get(i).geometry, geometry)) {
        return entries.get(i);
      }
    }
    boolean full = entries.size() >= folding.geometriesKept;
    Entry entry = new Entry(geometry, full ? removeLightest().weight : 0);
    entries.add(entry);
    folding.geometryBytes += full ? 0 : ENTRY_BYTES;
    return entry;
  }

  private Entry removeLightest() {
    Entry lightest = Collections.min(entries, Comparator.comparingLong(entry -> entry.weight));
    entries.remove(lightest);
    return lightest;
  }
}
