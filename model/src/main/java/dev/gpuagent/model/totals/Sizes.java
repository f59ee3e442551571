package dev.gpuagent.model.totals;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.SizeTotals;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The times of one row's operations by their size, so that two runs can be compared at equal size.
 * The first few sizes are kept apart, and the others are mixed. Most rows have only one, and then
 * the row's own sums serve, so each addition here must precede that to the row.
 */
public final class Sizes {
  static final int MOST = 8;
  private static final int ENTRY_BYTES = 130;

  private final OperationSums row;
  private final Folding folding;

  /** Empty while the row's own sums serve, which are those of the next two. */
  private List<Entry> entries = List.of();

  private long onlySize;
  private double sumOfSizes;

  private static final class Entry {
    final long size;
    final Histogram durations;
    double sumOfSizes;
    long gpuNs;

    Entry(long size, Histogram durations) {
      this.size = size;
      this.durations = durations;
    }
  }

  Sizes(OperationSums row, Folding folding) {
    this.row = row;
    this.folding = folding;
  }

  /** Each of the row's operations is in one of them. */
  public List<SizeTotals> totals() {
    return entries.isEmpty()
        ? List.of(ofRow())
        : entries.stream()
            .map(
                each ->
                    new SizeTotals(
                        each.size, each.sumOfSizes, each.gpuNs, each.durations.toDistribution()))
            .toList();
  }

  void add(long size, long durationNs) {
    if (needsEntry(size)) {
      Entry entry = entryOf(size);
      folding.histogramBytes += entry.durations.add(durationNs);
      entry.sumOfSizes += (double) size;
      entry.gpuNs += durationNs;
    }
    sumOfSizes += (double) size;
  }

  void add(List<SizeTotals> more) {
    if (more.size() > 1 && hasRoom()) {
      split();
    }
    for (SizeTotals each : more) {
      if (needsEntry(each.size()) || (more.size() > 1 && hasRoom())) {
        addToEntry(each);
      }
      sumOfSizes += each.sumOfSizes();
    }
    onlySize = more.size() > 1 ? SizeTotals.MIXED : onlySize;
  }

  /** Mixes all sizes once geometries are given up, and tells what the entries take. */
  long trim() {
    if (!hasRoom() && !entries.isEmpty()) {
      entries = List.of();
      onlySize = SizeTotals.MIXED;
    }
    return (long) ENTRY_BYTES * entries.size();
  }

  Stream<Histogram> histograms() {
    return entries.stream().map(entry -> entry.durations);
  }

  private boolean hasRoom() {
    return folding.geometriesKept == Geometries.MOST;
  }

  private boolean needsEntry(long size) {
    if (row.count == 0) {
      onlySize = size;
    } else if (size != onlySize && hasRoom()) {
      split();
    } else if (size != onlySize) {
      onlySize = SizeTotals.MIXED;
    }
    return !entries.isEmpty();
  }

  private void split() {
    if (entries.isEmpty()) {
      entries = new ArrayList<>();
      if (row.count > 0) {
        addToEntry(ofRow());
      }
    }
  }

  private SizeTotals ofRow() {
    return new SizeTotals(onlySize, sumOfSizes, row.gpuNs, row.durations.toDistribution());
  }

  private void addToEntry(SizeTotals more) {
    Entry entry = entryOf(more.size());
    folding.histogramBytes += entry.durations.add(more.durations());
    entry.sumOfSizes += more.sumOfSizes();
    entry.gpuNs += more.gpuNs();
  }

  private Entry entryOf(long size) {
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i).size == size) {
        return entries.get(i);
      }
    }
    if (entries.size() >= MOST && size != SizeTotals.MIXED) {
      return entryOf(SizeTotals.MIXED);
    }
    Entry entry = new Entry(size, folding.newHistogram());
    entry.durations.coarsen(Distribution.BITS);
    entries.add(entry);
    folding.geometryBytes += ENTRY_BYTES;
    return entry;
  }
}
