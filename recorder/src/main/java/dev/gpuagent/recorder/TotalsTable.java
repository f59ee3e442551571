package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import dev.gpuagent.model.Task;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The totals by key that one reader has not taken yet. If the reader stays away, the table keeps to
 * its size by giving up detail: times get coarser, and new keys lose their thread, fold into their
 * call site and then into the others. No count or time is lost.
 */
@SuppressWarnings("EnumOrdinal") // Ids never leave the JVM.
final class TotalsTable {
  private static final int KEY_BYTES = 128;
  private static final int OPERATION_KEY_BYTES = 320;

  /** The precision of further times once the histograms have used up their room. */
  private static final int COARSE_BITS = 2;

  /** Keeps one key's totals within a packet of the trace. */
  private static final int MAX_STRETCHES = 65_536;

  private final Symbols symbols;
  private final int maxBytes;
  private final boolean byThread;
  private final int maxStretches;
  private final Map<Ids, Sums> sums = new LinkedHashMap<>();
  private final List<Stretches> deviceBusy = new ArrayList<>();
  private final Ids wanted = new Ids();
  private @Nullable Sums calls;
  private @Nullable OperationSums operations;
  private boolean attributed;
  private boolean level;

  /** The thread that is kept even in a full table, so that a lone one always is. */
  private int firstThread;

  /** The most memory that was held on each device. */
  private final Map<Integer, MemoryLevel> peaks = new TreeMap<>();

  /** What was held last. */
  private final Map<Integer, MemoryLevel> levels = new TreeMap<>();

  private long bytes;
  private long histogramBytes;
  private int stretches;
  private int binShift = Stretch.BIN_SHIFT;

  private enum Subject {
    OPERATIONS,
    CALLS,
    LOSSES
  }

  /** A key as ids, so that looking one up makes no garbage. */
  private static final class Ids {
    Subject subject = Subject.CALLS;
    int path;
    int name;

    /** A range, an error or a reason. */
    int detail;

    /** The rest, packed. */
    long traits;

    int application;
    int thread;

    Ids copy() {
      Ids copy = new Ids();
      copy.set(subject, path, name, detail, traits, application);
      copy.thread = thread;
      return copy;
    }

    void set(Subject what, int pathId, int nameId, int detailId, long packed, int applicationId) {
      subject = what;
      path = pathId;
      name = nameId;
      detail = detailId;
      traits = packed;
      application = applicationId;
      thread = 0;
    }

    @Override
    public int hashCode() {
      return ((path * 0x9E3779B1 + name) * 0x9E3779B1 + detail) * 0x9E3779B1
          + Long.hashCode(traits)
          + 31 * thread;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Ids ids
          && subject == ids.subject
          && path == ids.path
          && name == ids.name
          && detail == ids.detail
          && traits == ids.traits
          && application == ids.application
          && thread == ids.thread;
    }
  }

  /** One key's totals. Its names are looked up at once, as their ids may not last. */
  private static class Sums {
    final String name;
    final @Nullable String detail;
    long count;

    /** The bytes of operations, or the host's time of calls. */
    long amount;

    Sums(String name, @Nullable String detail) {
      this.name = name;
      this.detail = detail;
    }

    Event toEvent(CallPath path) {
      return new CallTotals(path, name, detail, count, amount);
    }
  }

  private static final class OperationSums extends Sums {
    final Key key;
    final @Nullable String thread;
    final Histogram durations = new Histogram();
    final Histogram delays = new Histogram();
    final Stretches busy = new Stretches();

    OperationSums(Key pathless, @Nullable String thread) {
      super(pathless.name(), pathless.range());
      key = pathless;
      this.thread = thread;
    }

    @Override
    Event toEvent(CallPath path) {
      return new OperationTotals(
          key.from(path),
          thread,
          amount,
          durations.toDistribution(),
          delays.toDistribution(),
          busy.toList(),
          null);
    }
  }

  private static final class LossSums extends Sums {
    final Loss.Kind loss;
    final @Nullable OperationKind kind;

    LossSums(Loss.Kind loss, String reason, @Nullable OperationKind kind, String name) {
      super(name, reason);
      this.loss = loss;
      this.kind = kind;
    }

    @Override
    Event toEvent(CallPath path) {
      return new Loss(
          System.nanoTime(),
          loss,
          requireNonNull(detail),
          count,
          kind == null ? null : new Loss.Place(path, kind, name));
    }
  }

  TotalsTable(Symbols symbols, int maxBytes, boolean byThread) {
    this.byThread = byThread;
    this.symbols = symbols;
    this.maxBytes = maxBytes / 4 * 3;
    maxStretches = Math.min(MAX_STRETCHES, maxBytes / 4 / Stretches.BYTES_EACH);
  }

  /** Whether its reader should come now, before any detail is lost. */
  boolean isFillingUp() {
    return bytes + histogramBytes > maxBytes / 8 || stretches > maxStretches / 4;
  }

  /** The next records are like this one, but for their times. */
  void select(Records records, int index, int path) {
    calls = records.form(index) == FlatRecord.Form.CALL ? callsOf(records, index, path) : null;
    operations = records.isTimed(index) ? operationsOf(records, index, path) : null;
    attributed = records.form(index) != FlatRecord.Form.UNATTRIBUTED;
    level = records.form(index) == FlatRecord.Form.MEMORY_LEVEL;
  }

  void add(Records records, int index) {
    long calledNs = records.startNs(index);
    if (level) {
      addLevel(records.device(index), calledNs, records.bytes(index));
    }
    if (calls != null) {
      calls.count++;
      calls.amount += records.endNs(index) - calledNs;
    }
    if (operations != null) {
      long startNs = records.operationStartNs(index);
      long durationNs = records.durationNs(index);
      operations.amount += records.bytes(index);
      int bits = histogramBytes > maxBytes / 2 ? COARSE_BITS : Distribution.BITS;
      histogramBytes +=
          operations.durations.add(durationNs, bits)
              + (attributed ? operations.delays.add(startNs - calledNs, bits) : 0);
      extend(operations.busy, startNs, startNs + durationNs, durationNs);
    }
  }

  private void addLevel(int device, long timeNs, long held) {
    MemoryLevel next = new MemoryLevel(symbols.devices().get(device), timeNs, held);
    peaks.merge(device, next, (peak, same) -> held > peak.bytes() ? next : peak);
    levels.merge(device, next, (last, same) -> timeNs >= last.timeNs() ? next : last);
  }

  void addDeviceBusy(int device, long startNs, long endNs, long busyNs) {
    while (deviceBusy.size() <= device) {
      deviceBusy.add(new Stretches());
    }
    extend(deviceBusy.get(device), startNs, endNs, busyNs);
  }

  /** With a record, the loss is one of its line's. */
  void addLoss(Loss.Kind kind, String reason, long count, @Nullable FlatRecord record, int path) {
    OperationKind work = record == null ? null : record.kind;
    long traits = (work == null ? 0L : work.ordinal() + 1L) << 2 | kind.ordinal();
    wanted.set(
        Subject.LOSSES,
        path,
        record == null ? 0 : record.name,
        symbols.names.idOf(reason),
        traits,
        0);
    Sums losses = find();
    if (losses == null) {
      losses = add(new LossSums(kind, reason, work, symbols.names.get(wanted.name)));
    }
    losses.count += count;
  }

  void emit(EventSink sink) {
    peaks.values().forEach(sink::accept);
    levels.values().stream().filter(last -> !peaks.containsValue(last)).forEach(sink::accept);
    sums.forEach((ids, totals) -> sink.accept(totals.toEvent(symbols.paths.get(ids.path))));
    for (int device = 0; device < deviceBusy.size(); device++) {
      List<Stretch> busy = deviceBusy.get(device).toList();
      if (!busy.isEmpty()) {
        sink.accept(new DeviceBusy(symbols.devices().get(device), busy));
      }
    }
  }

  private Sums callsOf(Records records, int index, int path) {
    wanted.set(Subject.CALLS, path, records.call(index), records.error(index), 0, 0);
    Sums found = find();
    return found != null
        ? found
        : add(new Sums(symbols.names.get(wanted.name), symbols.names.getOrNull(wanted.detail)));
  }

  private OperationSums operationsOf(Records records, int index, int path) {
    long traits =
        (long) records.stage(index) << 32
            | records.device(index) << 4
            | records.timing(index).ordinal() << 2
            | records.kind(index).ordinal();
    wanted.set(
        Subject.OPERATIONS,
        path,
        records.name(index),
        (int) records.range(index),
        traits,
        records.application(index));
    wanted.thread = byThread ? records.threadName(index) : 0;
    firstThread = firstThread == 0 ? wanted.thread : firstThread;
    if (bytes > maxBytes / 8 && wanted.thread != firstThread && !sums.containsKey(wanted)) {
      wanted.thread = 0;
    }
    Sums found = find();
    return (OperationSums)
        (found != null ? found : add(open(records.get(index, new FlatRecord()))));
  }

  /** Folds the wanted key as far as the table's size asks for. Null if it must be added. */
  private @Nullable Sums find() {
    if (bytes > maxBytes / 4) {
      wanted.path = symbols.paths.siteOf(wanted.path);
    }
    Sums found = sums.get(wanted);
    // The host's time of calls that worked gives way first.
    boolean minor = wanted.subject == Subject.CALLS && wanted.detail == 0;
    if (found == null && bytes > (minor ? maxBytes / 2 : maxBytes)) {
      int detail = wanted.subject == Subject.OPERATIONS ? 0 : wanted.detail;
      wanted.set(wanted.subject, PathTable.OTHERS, 0, detail, wanted.traits & 0xFFFFFFFFL, 0);
      found = sums.get(wanted);
    }
    return found;
  }

  private Sums add(Sums fresh) {
    sums.put(wanted.copy(), fresh);
    bytes += fresh instanceof OperationSums ? OPERATION_KEY_BYTES : KEY_BYTES;
    return fresh;
  }

  private OperationSums open(FlatRecord record) {
    return new OperationSums(
        new Key(
            CallPath.NONE,
            record.kind,
            symbols.names.get(wanted.name),
            symbols.devices().get(record.device),
            symbols.ranges.get(wanted.detail == 0 ? 0 : record.range),
            wanted.application == 0
                ? null
                : new Task(symbols.names.get(wanted.application), record.stage, 0),
            record.timing),
        symbols.labels.getOrNull(wanted.thread));
  }

  private void extend(Stretches busy, long startNs, long endNs, long busyNs) {
    stretches += busy.add(startNs, endNs, busyNs, binShift);
    if (stretches > maxStretches) {
      coarsen();
    }
  }

  private void coarsen() {
    while (stretches > maxStretches / 4 * 3 && binShift < Long.SIZE - 2) {
      binShift++;
      stretches = 0;
      for (Sums totals : sums.values()) {
        stretches += totals instanceof OperationSums work ? work.busy.coarsen(binShift) : 0;
      }
      for (Stretches busy : deviceBusy) {
        stretches += busy.coarsen(binShift);
      }
    }
  }
}
