package dev.gpuagent.recorder;

import dev.gpuagent.model.Api;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.OperationKind;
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
    /** A call that has not returned yet, for a back end to know of. It is never booked. */
    OPEN_CALL,
    /** A further operation of a call. */
    SEQUEL,
    UNATTRIBUTED,
    /** A closed range, whose {@link #name} is a label. */
    RANGE,
    /** The {@link #bytes} held on a device at {@link #startNs}. */
    MEMORY_LEVEL
  }

  public Form form = Form.CALL;
  public Api api = Api.OPENCL;

  /** Whether its API's back end must see it before it is booked. */
  public boolean awaitsWork;

  /** Whether the recorder has taken it into account. */
  public boolean counted;

  /** Whether its times are only its share of a sum, so that it belongs in the totals alone. */
  public boolean summed;

  public long startNs;
  public long endNs;
  public long thread;
  public int threadName;
  public int path;
  public long range;

  /** The number of the innermost {@link OpenInstance}, or 0. */
  public int instance;

  public int application;
  public int stage;
  public long task;
  public int call;
  public CallKind callKind = CallKind.OTHER;
  public int error;
  public boolean blocking;

  /** What was moved, allocated or released. */
  public long bytes;

  /** By the kind of call: an address, a hash of compiled source, or how long CUDA waited. */
  public long note;

  /** Tells a back end's queues apart, which {@link #queue} only names. */
  public int lane;

  /** Until it is timed: its OpenCL event, or its id for CUPTI. */
  public long event;

  /** Until it is timed: the OpenCL event that opened its span, CUPTI's correlation id, or 0. */
  public long marker;

  /** Why its operation will get no time, where the call already knows. */
  public int untimedBecause;

  public OperationKind kind = OperationKind.OTHER;
  public int name;
  public int device;
  public int queue;

  /** Whether there is an operation. The rest is known only then. */
  boolean timed;

  long operationStartNs;
  long durationNs;
  Timing timing = Timing.DEVICE;
  int attributes;

  /** For each dimension the grid, and in the low bits the block. All 0 if there are none. */
  final long[] sizes = new long[3];

  /** Makes it a call of which nothing is known. */
  public void clear() {
    form = Form.CALL;
    api = Api.OPENCL;
    awaitsWork = blocking = timed = counted = summed = false;
    startNs = endNs = thread = task = range = bytes = note = event = marker = 0;
    threadName = path = instance = application = stage = call = error = 0;
    lane = untimedBecause = name = device = queue = 0;
    timing = Timing.DEVICE;
    sizes[0] = sizes[1] = sizes[2] = 0;
  }

  /** Whether it stands for an operation that nothing else, such as CUPTI, will tell of. */
  boolean isOperation() {
    return (awaitsWork && api == Api.OPENCL) || untimedBecause != 0;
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
