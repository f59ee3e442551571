package dev.gpuagent.model.totals;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps tables of totals within a number of bytes. When they outgrow it, it gives up detail in all
 * their keys at once, the lightest first: threads, ranges, stages, stacks, geometries, the
 * outermost ranges, names of kernels, and only then lines. Keys that have become alike are added
 * up, so no count, byte or nanosecond is lost.
 */
public final class Folding {
  /** So many values of each detail stay until all details are down to that. */
  private static final int FEW = 64;

  /** In a program's heap, a detail has at most one value for so many bytes of the limit. */
  private static final int FRUGAL_VALUE_BYTES = 3000;

  private static final int LINE_BYTES = 60;
  private static final int FEWEST_BITS = 1;

  private final long maxBytes;
  private long mostValues = Long.MAX_VALUE;
  private boolean passing;
  private final Runnable onFold;
  private final KeptNames threads;
  private final KeptNames ranges;
  private final Kept<Task> stages;
  private final KeptStacks stacks;
  private final KeptNames names;
  private final Kept<CallPath> lines;
  private final List<Kept<?>> details;
  private final List<TotalsTable> tables = new ArrayList<>();

  // What the tables take beside the values of their keys.
  long rowBytes;
  long histogramBytes;
  long geometryBytes;

  /** The mean time, so that what comes often weighs as much as what takes long. */
  long operationWeight = 1;

  /** By each row. */
  int geometriesKept = Geometries.MOST;

  private int bits;
  private long dueBytes;

  /** Histograms start with so many bits. It runs {@code onFold} when keys may have become one. */
  public Folding(long maxBytes, int bits, Runnable onFold) {
    this.onFold = onFold;
    this.maxBytes = maxBytes;
    this.bits = bits;
    dueBytes = maxBytes;
    int hashBits = (int) Math.max(1024, maxBytes / 16);
    threads = new KeptNames(hashBits, false);
    ranges = new KeptNames(hashBits, true);
    stages = new Kept<>(hashBits, Task.OTHERS::equals, stage -> 0);
    stacks = new KeptStacks(hashBits);
    names = new KeptNames(hashBits, false);
    lines = new Kept<>(hashBits, CallPath.OTHERS::equals, line -> LINE_BYTES);
    details = List.of(threads, ranges, stages, stacks);
  }

  /**
   * For tables in the program's own heap. Threads, ranges, stages and stacks, which a program can
   * invent without end, then fill only a part of the room: the rest is for kernels and lines.
   */
  public Folding frugal() {
    mostValues = Math.max(4 * FEW, maxBytes / FRUGAL_VALUE_BYTES);
    return this;
  }

  /**
   * For tables whose totals go on into another. What they give up may come back, as that table may
   * show it, and should lack as little of its work as can be.
   */
  public Folding passing() {
    passing = true;
    return this;
  }

  /** About what the tables take of the heap. */
  public long bytes() {
    return rowBytes
        + histogramBytes
        + geometryBytes
        + threads.bytes
        + ranges.bytes
        + stages.bytes
        + stacks.bytes
        + names.bytes
        + lines.bytes;
  }

  /** Precedes a look at the tables. A name that came folded may have members in them yet. */
  public void settle() {
    if (threads.hasNewFamily || ranges.hasNewFamily || names.hasNewFamily) {
      refold();
      onFold.run();
    }
  }

  void join(TotalsTable table) {
    tables.add(table);
  }

  /** They do not fold, and so have a limit of their own. */
  Holdings newHoldings() {
    return new Holdings(maxBytes / 4);
  }

  Histogram newHistogram() {
    return new Histogram(bits);
  }

  /** Precedes each addition. */
  void makeRoom() {
    if (bytes() > dueBytes || largestDetail().entries.size() > mostValues) {
      refold();
      while ((bytes() > maxBytes / 8 * 7 && giveUpSome())
          || (largestDetail().entries.size() > mostValues / 8 * 7
              && largestDetail().giveUp(2, FEW))) {
        refold();
      }
      if (passing) {
        Stream.concat(details.stream(), Stream.of(names, lines)).forEach(Kept::forgive);
      }
      onFold.run();
      // The coarsest keys may not fit, as with thousands of devices.
      dueBytes = Math.max(maxBytes, bytes() / 32 * 33);
    }
  }

  Row fold(Row row, SiteRules rules, long weight) {
    Key key = row.key();
    String range = key.range();
    Task stage = key.stage();
    String thread = row.thread();
    return new Row(
        new Key(
            path(key.path(), rules, weight),
            key.kind(),
            name(key.name(), weight),
            key.device(),
            range == null ? null : range(range, weight),
            stage == null ? null : requireNonNullElse(stages.keep(stage, weight), Task.OTHERS),
            key.timing()),
        thread == null ? null : threads.name(thread, weight));
  }

  CallPath path(CallPath path, SiteRules rules, long weight) {
    Frame site = rules.callSite(path);
    CallPath line =
        site == null
            ? CallPath.NONE
            : site.equals(Frame.OTHERS) ? null : lines.keep(path.foldedTo(site), weight);
    if (line == null) {
      return CallPath.OTHERS;
    }
    return path.isFolded() || path.equals(CallPath.NONE)
        ? line
        : requireNonNullElse(stacks.keep(path, weight), line);
  }

  String name(String name, long weight) {
    return names.name(name, weight);
  }

  String range(String path, long weight) {
    return ranges.path(path, weight);
  }

  private Kept<?> largestDetail() {
    Kept<?> largest = threads;
    for (int i = 1; i < details.size(); i++) {
      largest = details.get(i).entries.size() > largest.entries.size() ? details.get(i) : largest;
    }
    return largest;
  }

  private boolean giveUpSome() {
    return (histogramBytes > maxBytes / 2 && coarsen())
        || ranges.foldNumbers(FEW)
        || (isDetailed() && giveUpDetail(FEW))
        || (histogramBytes > maxBytes / 16 && coarsen())
        || (isDetailed() && giveUpDetail(0))
        || (bytes() > maxBytes / 32 * 31 && (lines.giveUp(8, 0) || giveUpDetail(0) || coarsen()));
  }

  private boolean giveUpDetail(int least) {
    for (Kept<?> detail : details) {
      if (detail.giveUp(4, least)) {
        return true;
      }
    }
    // With only one place, the latest would take it from the heaviest.
    int fewer = Math.min(2, least);
    if (geometryBytes > 0 && geometriesKept > fewer) {
      geometriesKept = fewer;
      return true;
    }
    return (least == 0 && ranges.giveUpOutermost(4)) || names.giveUp(4, least);
  }

  /** Whether it is worth giving up what is finer than lines. Else that would go in vain. */
  private boolean isDetailed() {
    long coarseBytes = lines.bytes + tables.stream().mapToLong(TotalsTable::bytesByLine).sum();
    return bytes() - histogramBytes - coarseBytes > maxBytes / 16;
  }

  private boolean coarsen() {
    if (bits == FEWEST_BITS) {
      return false;
    }
    bits = Math.min(Distribution.BITS, bits - 1);
    tables.forEach(table -> table.histograms().forEach(histogram -> histogram.coarsen(bits)));
    return true;
  }

  private void refold() {
    List<OperationSums> rows =
        tables.stream().flatMap(table -> table.operations().stream()).toList();
    long count = rows.stream().mapToLong(sums -> sums.count).sum();
    operationWeight = 1 + rows.stream().mapToLong(sums -> sums.gpuNs).sum() / Math.max(1, count);
    lines.unweigh();
    names.unweigh();
    details.forEach(Kept::unweigh);
    tables.forEach(TotalsTable::refold);
    lines.dropUnused();
    names.dropUnused();
    details.forEach(Kept::dropUnused);
    geometryBytes =
        tables.stream()
            .flatMap(table -> table.operations().stream())
            .mapToLong(sums -> sums.geometries.trim() + sums.sizes.trim())
            .sum();
    histogramBytes =
        tables.stream().flatMap(TotalsTable::histograms).mapToLong(Histogram::bytes).sum();
  }
}
