package dev.gpuagent.recorder;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.Repeat;
import dev.gpuagent.model.Timing;
import org.jspecify.annotations.Nullable;

/**
 * A call, with the operation that it caused, as primitives. Names and stacks are ids of {@link
 * Symbols}, and 0 is none. Whoever is handed one may change it, and must copy it to keep it.
 */
public final class FlatRecord {
  static final int BLOCK_BITS = 16;

  private static final long MAX_BLOCK = (1 << BLOCK_BITS) - 1;
  private static final long MAX_GRID = -1L >>> BLOCK_BITS;

  /** What a record stands for. */
  public enum Form {
    CALL,
    /** A call that has not returned yet, for a back end to know of. It is in no figure. */
    OPEN_CALL,
    /** A further operation of a call. */
    SEQUEL,
    UNATTRIBUTED,
    /** A closed range, whose {@link #range} is a label. */
    RANGE,
    /** The {@link #bytes} held on a device at {@link #startNs}. */
    MEMORY_LEVEL
  }

  public Form form = Form.CALL;

  /** The place of its API among the recording's. */
  public int api;

  /** Whether its API's timer must complete it. */
  public boolean awaitsWork;

  /** Whether the recorder has taken it into account. */
  public boolean counted;

  /** Whether its times are only its share of a sum, so that it belongs in the totals alone. */
  public boolean summed;

  public long startNs;
  public long endNs;
  public long thread;
  public long threadName;
  public int path;
  public long range;

  /** The number of the innermost {@link OpenInstance}, or 0. */
  public int instance;

  /** The id of the thread's current span, if its trace is sampled. */
  public long span;

  public int application;
  public int stage;
  public long task;
  public int call;
  public CallKind callKind = CallKind.OTHER;
  public int error;
  public boolean blocking;
  public Repeat repeat = Repeat.NO;

  /** What was moved, allocated or released. */
  public long bytes;

  /**
   * By the kind of call: an address, a hash of compiled source, or how long it waited for the
   * device.
   */
  public long note;

  /** Tells a back end's queues apart, which {@link #queue} only names. */
  public int lane;

  /** Until it is timed: what its timer knows its work by, such as an event. */
  public long event;

  /** Until it is timed: a second such handle, or 0. */
  public long marker;

  /** Why its operation will get no time, where the call already knows. */
  public int untimedBecause;

  public OperationKind kind = OperationKind.OTHER;

  /** 0 while its work goes by the name of the call. */
  public long kernel;

  public int device;

  /** 0 unless the call is known to have put an operation there. */
  public int queue;

  /** Whether there is an operation. The rest is known only then. */
  boolean timed;

  long operationStartNs;
  long durationNs;
  Timing timing = Timing.DEVICE;
  Extras extras = Extras.NONE;
  long firstExtra;
  long secondExtra;

  /** For each dimension the grid, and in the low bits the block. All 0 if there are none. */
  final long[] sizes = new long[3];

  public static FlatRecord of(MemoryLevel level) {
    FlatRecord record = new FlatRecord();
    record.form = Form.MEMORY_LEVEL;
    record.device = level.device().id();
    record.startNs = record.endNs = level.timeNs();
    record.bytes = level.bytes();
    return record;
  }

  public static FlatRecord of(RangeSpan range, Symbols symbols) {
    FlatRecord record = new FlatRecord();
    record.form = Form.RANGE;
    record.thread = range.thread().id();
    record.threadName = symbols.labels.idOf(range.thread().name());
    record.range = symbols.labels.idOf(range.name());
    record.startNs = range.startNs();
    record.endNs = range.endNs();
    return record;
  }

  /** Makes it a call of which nothing is known. */
  public void clear() {
    form = Form.CALL;
    awaitsWork = blocking = timed = counted = summed = false;
    startNs =
        endNs = thread = task = range = bytes = note = event = marker = threadName = kernel = 0;
    api = path = instance = application = stage = call = error = 0;
    span = 0;
    lane = untimedBecause = device = queue = 0;
    repeat = Repeat.NO;
    timing = Timing.DEVICE;
    extras = Extras.NONE;
    sizes[0] = sizes[1] = sizes[2] = 0;
  }

  /** Whether it stands for an operation that its timer will not hear of from elsewhere. */
  boolean isOperation() {
    return (queue != 0 && (awaitsWork || timed)) || untimedBecause != 0;
  }

  public FlatRecord copy() {
    Records one = new Records(1);
    one.set(0, this);
    return one.get(0, new FlatRecord());
  }

  public void time(long operationStart, long duration) {
    operationStartNs = operationStart;
    durationNs = duration;
    timed = true;
  }

  /** Takes over the operation of another record, which cannot have begun before this call. */
  public FlatRecord with(FlatRecord operation) {
    kind = operation.kind;
    kernel = operation.kernel;
    bytes = operation.bytes;
    device = operation.device;
    queue = operation.queue;
    timing = operation.timing;
    setExtras(operation.extras, operation.firstExtra, operation.secondExtra);
    time(Math.max(startNs, operation.operationStartNs), operation.durationNs);
    sizes[0] = operation.sizes[0];
    sizes[1] = operation.sizes[1];
    sizes[2] = operation.sizes[2];
    return this;
  }

  public void setExtras(Extras which, long first, long second) {
    extras = which;
    firstExtra = first;
    secondExtra = second;
  }

  /** Sets one of the three dimensions of a launch. A block of 0 is none. */
  public void setSize(int dimension, long grid, long block) {
    sizes[dimension] = Math.min(grid, MAX_GRID) << BLOCK_BITS | Math.min(block, MAX_BLOCK);
  }

  void setSizes(@Nullable Dim3 grid, @Nullable Dim3 block) {
    setSize(0, grid == null ? 0 : grid.x(), block == null ? 0 : block.x());
    setSize(1, grid == null ? 0 : grid.y(), block == null ? 0 : block.y());
    setSize(2, grid == null ? 0 : grid.z(), block == null ? 0 : block.z());
  }

  @Nullable Dim3 grid() {
    return (sizes[0] | sizes[1] | sizes[2]) == 0
        ? null
        : new Dim3(sizes[0] >>> BLOCK_BITS, sizes[1] >>> BLOCK_BITS, sizes[2] >>> BLOCK_BITS);
  }

  @Nullable Dim3 block() {
    return (sizes[0] & MAX_BLOCK) == 0
        ? null
        : new Dim3(sizes[0] & MAX_BLOCK, sizes[1] & MAX_BLOCK, sizes[2] & MAX_BLOCK);
  }
}
