package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordQueue;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Records;
import dev.gpuagent.recorder.WaitingCalls;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Joins CUPTI's records to Java's calls. Both come late and in any order, so each waits for the
 * other, as flat records outside the heap. A chunk of CUPTI's at a time is held against all calls.
 *
 * <p>One of CUPTI's is an operation, or a wait if it has a note. Its {@code task} has its two
 * correlation ids, and its {@code endNs} is when it came.
 */
final class Join implements WaitingCalls.Sweeper {
  static final String YIELDED = "another CUPTI client got the records";

  /** More operations than one of CUPTI's buffers can have. */
  static final int CHUNK = 1024;

  /** Room for two chunks, with what goes with them. */
  private static final int LEAST_BYTES = 512 << 10;

  /** How far behind the watermark a record may still come without being treated as late. */
  private static final long GRACE_NS = 150_000_000;

  /** How long a call that may well have no operations waits behind an unfinished buffer. */
  private static final long PATIENCE_NS = 500_000_000;

  /** How long an operation waits for a call that is known to be on its way. */
  private static final long PATIENCE_FOR_CALL_NS = 5_000_000_000L;

  private static final long PATIENCE_FOR_WORK_NS = 60_000_000_000L;

  final Correlations correlations;
  final LostRecords lost;
  final WaitingCalls calls;

  /** Whether another client has taken CUPTI over. */
  boolean yielded;

  private final RecordSink sink;

  /** Calls that have not returned, by key. Only one that may launch without end says so. */
  private final Map<Integer, FlatRecord> open = new ConcurrentHashMap<>();

  /** The latest calls that were reported, for operations that straggle. */
  private final RecordQueue reported;

  private final RecordQueue unjoined;
  private final Records batch = new Records(WaitingCalls.BATCH);
  private final FlatRecord accepted = new FlatRecord();
  private final FlatRecord call = new FlatRecord();
  private final FlatRecord found = new FlatRecord();

  // The chunk, which outlasts a fault.
  private final Records chunk = new Records(CHUNK);
  private final boolean[] taken = new boolean[CHUNK];
  private final Map<Integer, List<Integer>> byCall = new HashMap<>();
  private int inChunk;

  // Of the release that is under way.
  private long watermarkNs;
  private long postedNs;
  private long nowNs;
  private boolean lastChunk;
  private long unsettledNs;

  private long settledNs = Long.MIN_VALUE;

  Join(RecordSink sink, Budget budget) {
    this.sink = sink;
    int bytes = Math.max(LEAST_BYTES, budget.bytesFor(Budget.Share.CUDA_CALLS));
    correlations = new Correlations(budget, bytes / 4);
    reported = new RecordQueue(budget, bytes / 8);
    unjoined = new RecordQueue(budget, bytes / 8 * 5);
    lost = new LostRecords(sink.losses);
    calls = new WaitingCalls(sink);
    call.counted = found.counted = true;
  }

  /** Counts the work of a call as untimed, if it can have had any. */
  static boolean lose(RecordSink sink, FlatRecord call, String reason) {
    boolean mayHaveWork = call.error == 0 && call.kind != OperationKind.OTHER;
    call.counted = false;
    sink.losses.add(Loss.Kind.UNTIMED, reason, mayHaveWork ? 1 : 0, call);
    return mayHaveWork;
  }

  /** As {@link DeviceTimer#accept}. */
  void accept(Records records, int from, int to) {
    boolean opens = records.get(from, accepted).form == FlatRecord.Form.OPEN_CALL;
    for (int i = from; i < to && accepted.callKind == CallKind.LIBRARY; i++) {
      if (opens) {
        open.put(keyOf(records, i), records.get(i, new FlatRecord()));
      } else {
        open.remove(keyOf(records, i));
      }
    }
    for (int i = opens ? to : calls.hold(records, from, to); i < to; i++) {
      sink.add(records.get(i, accepted));
      if (lose(sink, accepted, DeviceTimer.CROWDED_OUT)) {
        correlations.setCounted(keyOf(records, i), true);
        lost.countedAlready.incrementAndGet();
      }
    }
  }

  /** Takes an operation or a wait of CUPTI's. There must be room for an operation. */
  void add(FlatRecord record, int correlation, int otherCorrelation, long receivedNs) {
    record.form = FlatRecord.Form.UNATTRIBUTED;
    record.task = (long) otherCorrelation << Integer.SIZE | Integer.toUnsignedLong(correlation);
    record.endNs = receivedNs;
    if (record.note == 0 || unjoined.room() > inChunk) {
      unjoined.add(record);
    }
  }

  /** Whether it can take the records of another buffer. */
  boolean hasRoom() {
    return unjoined.room() - inChunk >= CHUNK;
  }

  boolean hasCalls() {
    return !calls.lanes().isEmpty() || !open.isEmpty();
  }

  boolean isBusy() {
    return hasCalls() || unjoined.size() + inChunk > 0;
  }

  long bytes() {
    return unjoined.bytes() + reported.bytes();
  }

  /** As of the last release, all work that was launched until this time is reported. */
  long settledNs() {
    return settledNs;
  }

  /**
   * Reports what is ready, given that CUPTI's records from before the watermark have all been
   * added, and the calls that ended before {@code postedNs}.
   */
  void release(long watermarkNs, long postedNs, long nowNs) {
    this.postedNs = postedNs;
    this.watermarkNs = watermarkNs;
    this.nowNs = nowNs;
    unsettledNs = Long.MAX_VALUE;
    int left = unjoined.size() + inChunk;
    do {
      if (inChunk == 0) {
        Arrays.fill(taken, false);
        int count = unjoined.peek(chunk, Math.min(left, CHUNK));
        unjoined.drop(count);
        inChunk = count;
      }
      left -= inChunk;
      lastChunk = left <= 0;
      joinChunk();
      inChunk = 0;
    } while (!lastChunk);
    settledNs = Math.min(watermarkNs, unsettledNs - 1);
    lost.giveUpBefore(settledNs);
  }

  /** Reports everything. A call that has not returned is cut off at this time. */
  void finish(long endNs) {
    long laterNs = endNs + 2 * PATIENCE_FOR_WORK_NS;
    release(laterNs, Long.MAX_VALUE, laterNs);
    lost.giveUpAll();
    for (FlatRecord running : open.values()) {
      open.remove(Correlations.keyOf(running.event, running.marker));
      running.form = FlatRecord.Form.CALL;
      running.endNs = Math.max(running.startNs, endNs);
      sink.add(running);
      if (yielded) {
        lose(sink, running, YIELDED);
      }
    }
  }

  @Override
  public int pick(Records records, int count, boolean[] over) {
    for (int i = 0; i < count; i++) {
      List<Integer> own = byCall.getOrDefault(keyOf(records, i), List.of());
      over[i] = (lastChunk || !own.isEmpty()) && isReady(records.get(i, call), own);
    }
    return count;
  }

  @Override
  public void finish(Records records, int count, boolean[] over) {
    for (int i = 0; i < count; i++) {
      if (over[i] && !report(records.get(i, call), take(keyOf(records, i)))) {
        reported.drop(reported.room() > 0 ? 0 : 1);
        reported.add(records, i, i + 1, 0);
      }
    }
  }

  private void joinChunk() {
    byCall.clear();
    for (int i = 0; i < inChunk; i++) {
      long ids = chunk.get(i, found).task;
      int key = correlations.keyOf((int) ids);
      int other =
          ids >>> Integer.SIZE == 0 ? key : correlations.keyOf((int) (ids >>> Integer.SIZE));
      byCall.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(i);
      if (other != key) {
        byCall.computeIfAbsent(other, unused -> new ArrayList<>(1)).add(i);
      }
    }
    calls.sweep(0, sink.waiting(), this);
    open.forEach((key, running) -> addSequels(running.copy(), take(key)));
    for (int left = byCall.isEmpty() ? 0 : reported.size(), count; left > 0; left -= count) {
      count = reported.peek(batch, Math.min(left, WaitingCalls.BATCH));
      reported.drop(count);
      reported.add(batch, 0, count, 0);
      for (int i = 0; i < count; i++) {
        if (byCall.containsKey(keyOf(batch, i))) {
          addSequels(batch.get(i, call), take(keyOf(batch, i)));
        }
      }
    }
    for (int i = 0; i < inChunk; i++) {
      if (!taken[i] && !disown(i)) {
        unjoined.add(chunk, i, i + 1, 0);
        taken[i] = true;
      }
    }
  }

  /** Where it says no, it may report the operations so far. */
  private boolean isReady(FlatRecord waiting, List<Integer> own) {
    boolean hasWork = false;
    for (int index : own) {
      hasWork |= chunk.get(index, found).note == 0;
    }
    long behindNs = watermarkNs - waiting.endNs;
    long ageNs = nowNs - waiting.endNs;
    boolean crowded = sink.waiting() > sink.room();
    if (promisesWork(waiting)) {
      boolean ready = hasWork || behindNs >= GRACE_NS || ageNs > PATIENCE_FOR_WORK_NS;
      unsettledNs = ready || !lastChunk ? unsettledNs : Math.min(unsettledNs, waiting.endNs);
      return ready;
    } else if (waiting.callKind != CallKind.LIBRARY) {
      // In a flood, the room is better spent on launches. Such a call's work still comes as a
      // sequel.
      return crowded || !own.isEmpty() || behindNs >= 0 || ageNs > PATIENCE_NS;
    }
    // It may have any number of operations, and an instance of a range must not end without one.
    boolean ready =
        behindNs >= (crowded || (hasWork && waiting.instance == 0) ? 0 : GRACE_NS)
            || ageNs > (crowded ? PATIENCE_NS : PATIENCE_FOR_WORK_NS);
    if (!ready && hasWork && (ageNs > PATIENCE_NS || unjoined.room() < unjoined.size() + CHUNK)) {
      addSequels(waiting, take(Correlations.keyOf(waiting.event, waiting.marker)));
    }
    return ready;
  }

  /** Tells whether nothing more can come for the call, as for most launches. */
  private boolean report(FlatRecord done, List<Integer> own) {
    CallKind kind = done.callKind;
    boolean hasNote =
        kind == CallKind.ALLOCATE || kind == CallKind.RELEASE || kind == CallKind.COMPILE;
    int first = -1;
    boolean kernel = false;
    boolean host = false;
    for (int index : own) {
      if (chunk.get(index, found).note != 0) {
        done.note += hasNote ? 0 : found.note;
      } else if (!taken[index]) {
        first = first < 0 ? index : first;
        host |= done.blocking && sink.symbols.names.get(found.name).contains("host");
        kernel |= found.kind == OperationKind.KERNEL;
      }
      if (kind == CallKind.WAIT || (kind == CallKind.LAUNCH && kernel)) {
        correlations.link((int) found.task, 0);
      }
    }
    done.blocking &= first < 0 || host;
    boolean complete = first >= 0 && promisesWork(done);
    if (!complete && done.kind != OperationKind.OTHER && watermarkNs < done.endNs) {
      sink.instances.spoil(done.instance);
    }
    // An operation's bytes and sizes would replace those of such a call, and its note.
    if (first >= 0
        && done.note == 0
        && done.bytes == 0
        && chunk.get(first, found).untimedBecause == 0) {
      taken[first] = true;
      sink.add(done, found);
    } else {
      sink.add(done);
    }
    if (first < 0 && yielded) {
      lose(sink, done, YIELDED);
    } else if (first < 0 && promisesWork(done)) {
      done.counted = true;
      lost.blame(done);
    }
    addSequels(done, own);
    return kind == CallKind.WAIT || (kind == CallKind.LAUNCH && kernel);
  }

  /** Adds operations to a call that is reported apart from them. It changes the record. */
  private void addSequels(FlatRecord of, List<Integer> own) {
    of.form = FlatRecord.Form.SEQUEL;
    of.endNs = of.startNs;
    of.note = 0;
    for (int index : own) {
      boolean due = !taken[index] && chunk.get(index, found).note == 0;
      taken[index] = true;
      if (due && found.untimedBecause == 0) {
        sink.add(of, found);
      } else if (due) {
        of.kind = found.kind;
        of.name = found.name;
        addUntimed(of);
      }
    }
  }

  /** Gives up on a record's call if it is time to, and tells whether it has. */
  private boolean disown(int index) {
    long ids = chunk.get(index, found).task;
    int key = correlations.keyOf((int) ids);
    int other = ids >>> Integer.SIZE == 0 ? key : correlations.keyOf((int) (ids >>> Integer.SIZE));
    boolean isWait = found.note != 0;
    if (!isWait && (correlations.setCounted(key, false) || correlations.setCounted(other, false))) {
      taken[index] = true;
      sink.losses.expect(-1);
      lost.countedAlready.decrementAndGet();
      correlations.link((int) ids, 0);
      return true;
    }
    // A link means that its call is on the way.
    boolean linked = !isWait && (Correlations.isLinked(key) || Correlations.isLinked(other));
    long ageNs = nowNs - found.endNs;
    boolean late =
        linked
            ? ageNs > PATIENCE_FOR_CALL_NS
            : watermarkNs - found.endNs >= (isWait ? 0 : GRACE_NS);
    boolean inTheWay =
        unjoined.room() < CHUNK + inChunk - index
            && (isWait || ageNs > GRACE_NS / 4 || postedNs == Long.MAX_VALUE);
    if (!((late || inTheWay) && postedNs > found.endNs) && ageNs <= PATIENCE_FOR_WORK_NS) {
      unsettledNs = isWait ? unsettledNs : Math.min(unsettledNs, found.startNs);
      return false;
    }
    taken[index] = true;
    found.task = 0;
    found.endNs = found.startNs;
    if (found.untimedBecause != 0) {
      addUntimed(found);
    } else if (!isWait) {
      sink.add(found);
    }
    return true;
  }

  private void addUntimed(FlatRecord place) {
    place.counted = true;
    sink.losses.add(Loss.Kind.UNTIMED, sink.symbols.names.get(found.untimedBecause), 1, place);
  }

  private List<Integer> take(int key) {
    return requireNonNullElse(byCall.remove(key), List.of());
  }

  /** Whether the call is sure to cause device work, unless a stream is being captured. */
  private static boolean promisesWork(FlatRecord call) {
    return call.error == 0 && call.kind != OperationKind.OTHER && call.callKind != CallKind.LIBRARY;
  }

  private static int keyOf(Records calls, int index) {
    return Correlations.keyOf(calls.event(index), calls.marker(index));
  }
}
