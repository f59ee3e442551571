package dev.gpuagent.recorder;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.Repeat;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns records into the events that the trace and the findings take. For one thread. */
final class Expander {
  private static final int SHAPES = 512;

  /** A shape may be in any of so many slots: two that shared one would never be known. */
  private static final int WAYS = 4;

  private static final List<Attribute> BLOCKING = List.of(Attribute.BLOCKING);

  private final Symbols symbols;
  private final FlatRecord record = new FlatRecord();
  private final CallTimes times = new CallTimes();

  // The latest calls, by all of their record but its times.
  private final Records shapes = new Records(SHAPES);
  private final @Nullable Call[] calls = new Call[SHAPES];
  private int evictions;

  Expander(Symbols symbols) {
    this.symbols = symbols;
  }

  /**
   * Hands over the record at the index, with any that belong to it, and returns the index of the
   * next.
   */
  int expand(Records records, int index, int count, EventSink sink) {
    int first = records.shapeHash(index) & (SHAPES - WAYS);
    int slot = first;
    for (Call like; slot < first + WAYS && (like = calls[slot]) != null; slot++) {
      if (records.hasShapeOf(index, shapes, slot) && !isSequel(records, index + 1, count)) {
        records.readTimes(index, times);
        sink.accept(like, times);
        return index + 1;
      }
    }
    slot = slot < first + WAYS ? slot : first + (++evictions & (WAYS - 1));
    return expandAnew(records, index, count, slot, sink);
  }

  private int expandAnew(Records records, int index, int count, int slot, EventSink sink) {
    records.get(index, record);
    int next = index + 1;
    switch (record.form) {
      case UNATTRIBUTED -> sink.accept(new UnattributedWork(operation(record.extras)));
      case RANGE ->
          sink.accept(
              new RangeSpan(
                  thread(), symbols.labels.get(record.range), record.startNs, record.endNs));
      case MEMORY_LEVEL ->
          sink.accept(
              new MemoryLevel(symbols.devices().get(record.device), record.startNs, record.bytes));
      case CALL, OPEN_CALL, SEQUEL -> {
        // Alone, it gets its extras and its instance with its times.
        boolean alone = !isSequel(records, next, count);
        List<Operation> operations =
            new ArrayList<>(
                record.timed ? List.of(operation(alone ? Extras.NONE : record.extras)) : List.of());
        Call call = call(operations, alone);
        // One slice can have the arrows of all the operations that follow it.
        for (;
            operations.size() < Call.MAX_OPERATIONS && isSequelOf(call, records, next, count);
            next++) {
          operations.add(operation(record.extras));
        }
        if (!alone) {
          sink.accept(call);
        } else {
          calls[slot] = null;
          records.copyTo(index, shapes, slot);
          calls[slot] = call;
          records.readTimes(index, times);
          sink.accept(call, times);
        }
      }
    }
    return next;
  }

  private static boolean isSequel(Records records, int index, int count) {
    return index < count && records.form(index) == FlatRecord.Form.SEQUEL;
  }

  /** If so, it is the current record from now on. */
  private boolean isSequelOf(Call call, Records records, int index, int count) {
    if (!isSequel(records, index, count)) {
      return false;
    }
    records.get(index, record);
    return record.thread == call.caller().thread().id() && record.startNs == call.startNs();
  }

  private Call call(List<Operation> operations, boolean alone) {
    boolean sequel = record.form == FlatRecord.Form.SEQUEL;
    List<Attribute> notes = sequel ? List.of() : notes();
    Caller caller =
        new Caller(
            thread(),
            symbols.paths.get(record.path),
            symbols.ranges.getOrNull(record.range),
            record.application == 0
                ? null
                : new Task(symbols.names.get(record.application), record.stage, record.task));
    return new Call(
        caller,
        symbols.names.get(record.call),
        record.callKind,
        record.startNs,
        record.endNs,
        sequel ? null : symbols.names.getOrNull(record.error),
        alone || record.instance == 0
            ? notes
            : Attribute.withInstance(notes, Integer.toUnsignedLong(record.instance)),
        operations,
        sequel);
  }

  private JavaThread thread() {
    return new JavaThread(record.thread, symbols.labels.get(record.threadName));
  }

  private List<Attribute> notes() {
    if (record.note == 0 && record.repeat == Repeat.NO) {
      return record.blocking ? BLOCKING : List.of();
    }
    return switch (record.callKind) {
      case ALLOCATE, RELEASE ->
          List.of(
              Attribute.of(Attribute.ADDRESS, record.note),
              Attribute.of(Attribute.BYTES, record.bytes));
      case COMPILE -> List.of(Attribute.of(Attribute.SOURCE_HASH, record.note));
      default -> {
        List<Attribute> notes = new ArrayList<>(record.blocking ? BLOCKING : List.of());
        if (record.note != 0) {
          notes.add(Attribute.of(Attribute.SYNCHRONIZING, record.note));
        }
        if (record.repeat != Repeat.NO) {
          notes.add(record.repeat.attribute());
        }
        yield notes;
      }
    };
  }

  private Operation operation(Extras extras) {
    Kernel kernel = symbols.kernelOf(record);
    return new Operation(
        symbols.queues.get(record.queue),
        new Work(record.kind, kernel.name(), record.bytes, record.grid(), record.block()),
        record.operationStartNs,
        record.durationNs,
        record.timing,
        extras.after(kernel.attributes(), record.firstExtra, record.secondExtra));
  }
}
