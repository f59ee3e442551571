package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one way to report what is missing from a recording. Any thread may use it, and waits for
 * nothing but another's few writes. The totals thread passes the sums on as {@link Loss} events.
 */
public final class Losses {
  /** What is launched within about 67 ms shares one event, and the time of the first. */
  private static final int PERIOD_SHIFT = 26;

  private static final int SUM_BYTES = 1024;

  private final Symbols symbols;
  private final Instances instances;
  private final int limit;
  private final Map<Subject, Sum> sums = new LinkedHashMap<>();
  private long expected;
  private long gaps;

  /** The work is null where the place is not known. */
  private record Subject(
      Loss.Kind kind,
      String reason,
      long period,
      int path,
      @Nullable OperationKind work,
      String name) {}

  private static final class Sum {
    long timeNs = Long.MAX_VALUE;
    long count;
  }

  Losses(Budget budget, Symbols symbols, Instances instances) {
    this.symbols = symbols;
    this.instances = instances;
    limit = budget.bytesFor(Budget.Share.TRACE_FEED) / SUM_BYTES;
  }

  public void add(Loss.Kind kind, String reason, long count) {
    add(kind, reason, count, null);
  }

  /**
   * With a record, the loss has its time, and shows in the row of its path, kind and name. The
   * record is {@link FlatRecord#counted} afterwards.
   */
  public synchronized void add(
      Loss.Kind kind, String reason, long count, @Nullable FlatRecord record) {
    if (count <= 0) {
      return;
    }
    if (record != null) {
      instances.spoil(record.instance);
    }
    long timeNs = record == null ? System.nanoTime() : record.startNs;
    boolean isNew = kind.countsOperations() && (record == null || !record.counted);
    Sum sum = sums.computeIfAbsent(subjectOf(kind, reason, timeNs, record), unused -> new Sum());
    sum.timeNs = Math.min(sum.timeNs, timeNs);
    // Nothing from here on can throw.
    sum.count += count;
    expected += isNew ? count : 0;
    gaps += kind != Loss.Kind.UNRECORDED || record != null ? 1 : 0;
    if (record != null) {
      record.counted = true;
    }
  }

  /**
   * Notes operations that a timer has heard of, so that those which a fault then costs are known to
   * be missing. A negative count takes back some that were counted already.
   */
  public synchronized void expect(long operations) {
    expected += operations;
  }

  synchronized long expected() {
    return expected;
  }

  /** Changes whenever the time of some work may have been lost. */
  synchronized long gaps() {
    return gaps;
  }

  /** Takes the oldest sum out; null if there is none. */
  synchronized @Nullable Loss next() {
    if (sums.isEmpty()) {
      return null;
    }
    Subject subject = sums.keySet().iterator().next();
    Sum sum = requireNonNull(sums.get(subject));
    Loss loss =
        new Loss(
            sum.timeNs,
            subject.kind,
            subject.reason,
            sum.count,
            subject.work == null
                ? null
                : new Loss.Place(symbols.paths.get(subject.path), subject.work, subject.name));
    sums.remove(subject);
    return loss.count() == 0 ? next() : loss;
  }

  /** While no one takes the sums, new ones lose their time and stack, and at last their place. */
  private Subject subjectOf(
      Loss.Kind kind, String reason, long timeNs, @Nullable FlatRecord record) {
    boolean whole = sums.size() < limit;
    long period = whole ? timeNs >> PERIOD_SHIFT : 0;
    if (record != null && record.form != FlatRecord.Form.UNATTRIBUTED) {
      int path = whole ? record.path : symbols.paths.siteOf(record.path);
      Subject placed =
          new Subject(kind, reason, period, path, record.kind, symbols.kernelOf(record).name());
      if (sums.size() < 4 * limit || sums.containsKey(placed)) {
        return placed;
      }
    }
    return new Subject(kind, reason, period, PathTable.NONE, null, "");
  }
}
