package dev.gpuagent.backends.cuda;

import static dev.gpuagent.backends.cuda.Unjoined.NONE;
import static dev.gpuagent.backends.cuda.Unjoined.isMemory;
import static dev.gpuagent.backends.cuda.Unjoined.isWait;
import static dev.gpuagent.backends.cuda.Unjoined.isWork;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordBatch;
import dev.gpuagent.recorder.RecordQueue;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Records;
import dev.gpuagent.recorder.WaitingCalls;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Joins CUPTI's records to Java's calls. Both come late and in any order, so each waits for the
 * other, outside the heap. A chunk of CUPTI's at a time is held against all calls.
 */
final class Join implements WaitingCalls.Sweeper {
  static final String YIELDED = "another CUPTI client got the records";
  static final String PARTED = "some work is (unattributed), as CUPTI named its call too late";

  static final String AFTER_INSTANCE =
      "an instance of a range lacks work that CUPTI reported after it had ended";

  /** Room for the records of two buffers, with what goes with them. */
  private static final int LEAST_BYTES = 512 << 10;

  /** How far behind the watermark a record may still come without being treated as late. */
  static final long GRACE_NS = 150_000_000;

  /** How long a call that may well have no operations waits behind an unfinished buffer. */
  private static final long PATIENCE_NS = 500_000_000;

  /** How long an operation and its call wait for each other, when the other is sure to exist. */
  private static final long PATIENCE_FOR_OTHER_NS = 5_000_000_000L;

  private static final long PATIENCE_FOR_WORK_NS = 60_000_000_000L;

  final Correlations correlations;
  final LostRecords lost;
  final WaitingCalls calls;
  final Unjoined unjoined;

  /** Whether another client has taken CUPTI over. */
  boolean yielded;

  private final RecordSink sink;
  private final Captures captures;
  private final LocalMemory localMemory;
  private final MemoryChanges memory;
  private final CutOff cutOff;

  /** Calls that have not returned, by key. Only one that may launch without end says so. */
  private final Map<Integer, FlatRecord> open = new ConcurrentHashMap<>();

  /** The latest calls that were reported, for operations that straggle. */
  private final RecordQueue reported;

  private final Records batch = new Records(WaitingCalls.BATCH);
  private final RecordBatch finished;
  private final FlatRecord accepted = new FlatRecord();
  private final FlatRecord call = new FlatRecord();

  // Of the release that is under way.
  private long watermarkNs;
  private long postedNs;
  private long nowNs;
  private boolean lastChunk;
  private long unsettledNs;

  private long settledNs = Long.MIN_VALUE;

  /** As of the last release: the earliest allocation whose call is yet to come. */
  long unjoinedMemoryNs = Long.MAX_VALUE;

  Join(RecordSink sink, Budget budget, Captures captures, MemoryChanges memory) {
    this.memory = memory;
    this.sink = sink;
    this.captures = captures;
    finished = new RecordBatch(sink);
    cutOff = new CutOff(sink);
    localMemory = new LocalMemory(sink.symbols);
    int bytes = Math.max(LEAST_BYTES, budget.bytesFor(Budget.Share.RECORDS) / 8 * 3);
    correlations = new Correlations(budget, bytes / 4);
    reported = new RecordQueue(budget, bytes / 8);
    unjoined = new Unjoined(correlations, new RecordQueue(budget, bytes / 8 * 5));
    lost = new LostRecords(sink.losses);
    calls = new WaitingCalls(sink);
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
      if (accepted.kind != OperationKind.OTHER && captures.mayHold(accepted)) {
        // Only its work can tell that it had any.
        correlations.forgotten.add(keyOf(records, i));
        sink.instances.spoil(accepted.instance);
      } else if (lose(sink, accepted, DeviceTimer.CROWDED_OUT)) {
        correlations.counted.add(keyOf(records, i));
        lost.countedUntimed();
      }
    }
  }

  /** Ties CUPTI's id to the one that a call pushed. An id of 0 undoes it. */
  void link(int correlation, long id) {
    correlations.link(correlation, id);
    if (id != 0 && correlations.disowned.remove(Correlations.keyOf(0, correlation))) {
      correlations.disowned.add(Correlations.keyOf(id, 0));
      noteParted(true);
    }
  }

  /** Whether it can take the records of another buffer. */
  boolean hasRoom() {
    return unjoined.room() >= Unjoined.BUFFER_RECORDS;
  }

  boolean hasCalls() {
    return !calls.isEmpty() || !open.isEmpty();
  }

  boolean isBusy() {
    return hasCalls() || unjoined.size() > 0;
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
    unsettledNs = unjoinedMemoryNs = Long.MAX_VALUE;
    int left = unjoined.size();
    int all = left;
    do {
      boolean firstChunk = left == all;
      left -= unjoined.nextChunk(left);
      lastChunk = left <= 0;
      if (lastChunk && !firstChunk) {
        // Before the calls without work take the place of those that the earlier chunks met.
        joinStragglers();
      }
      calls.sweep(0, sink.waiting(), this);
      open.forEach((key, running) -> addSequels(running.copy(), unjoined.removeAllOf(key)));
      joinStragglers();
      unjoined.putBackUnless(this::disown);
    } while (!lastChunk);
    finished.flush();
    settledNs = Math.min(watermarkNs, unsettledNs - 1);
    lost.giveUpBefore(settledNs);
  }

  /** Reports everything. A call that has not returned is cut off at this time. */
  void finish(long endNs) {
    long laterNs = endNs + 2 * PATIENCE_FOR_WORK_NS;
    release(laterNs, Long.MAX_VALUE, laterNs);
    lost.giveUpAll();
    for (FlatRecord running : List.copyOf(open.values())) {
      open.remove(keyOf(running));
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
      int own = unjoined.of(keyOf(records, i));
      over[i] =
          (unjoined.hasWork(own) && records.callKind(i) != CallKind.LIBRARY)
              || ((lastChunk || own != NONE) && isReady(records.get(i, call), own));
    }
    return count;
  }

  @Override
  public void finish(Records records, int count, boolean[] over) {
    for (int i = 0; i < count; i++) {
      if (over[i]) {
        int own = unjoined.removeAllOf(keyOf(records, i));
        if (!report(records.get(i, call), own)) {
          remember(records.get(i, call), own == NONE);
        }
      }
    }
    finished.flush();
  }

  /** One that has waited for work in vain, as in a capture, takes the place of no later call. */
  private void remember(FlatRecord done, boolean inVain) {
    if (reported.room() == 0) {
      reported.peek(batch, 1);
      if (inVain && batch.endNs(0) > done.endNs) {
        correlations.forgotten.add(keyOf(done));
        return;
      }
      correlations.forgotten.add(keyOf(batch, 0));
      reported.drop(1);
    }
    done.instance = sink.instances.forStragglers(done.instance);
    reported.add(done);
  }

  private void joinStragglers() {
    for (int left = unjoined.lacksCalls() ? reported.size() : 0, count; left > 0; left -= count) {
      count = reported.peek(batch, Math.min(left, WaitingCalls.BATCH));
      reported.drop(count);
      reported.add(batch, 0, count, 0);
      for (int i = 0; i < count; i++) {
        int own = unjoined.removeAllOf(keyOf(batch, i));
        if (own != NONE) {
          int instance = batch.get(i, call).instance;
          if (sink.instances.endedWithout(instance) && unjoined.hasWork(own)) {
            sink.losses.add(Loss.Kind.FAULT, AFTER_INSTANCE, 1);
          }
          addSequels(call, own);
        }
      }
    }
  }

  /** Where it says no, it may report the operations so far. */
  private boolean isReady(FlatRecord waiting, int own) {
    boolean hasWork = unjoined.hasWork(own);
    long behindNs = watermarkNs - waiting.endNs;
    long ageNs = nowNs - waiting.endNs;
    boolean crowded = sink.waiting() > sink.room();
    if (promisesWork(waiting)) {
      // One that came during this release has not met the earlier chunks.
      boolean hasMetAll = behindNs >= GRACE_NS && postedNs > waiting.endNs;
      boolean ready =
          hasWork
              || (hasMetAll && (crowded || !awaitsLateKernel(waiting)))
              || ageNs > PATIENCE_FOR_WORK_NS;
      unsettledNs = ready || !lastChunk ? unsettledNs : Math.min(unsettledNs, waiting.endNs);
      return ready;
    } else if (waiting.callKind != CallKind.LIBRARY) {
      // In a flood, launches need the room more. Such a call's work still comes as a sequel.
      return crowded || own != NONE || behindNs >= 0 || ageNs > PATIENCE_NS;
    }
    // It may have any number of operations, and an instance of a range must not end without one.
    long graceNs = crowded || (hasWork && waiting.instance == 0) ? 0 : GRACE_NS;
    boolean ready = behindNs >= graceNs || ageNs > (crowded ? PATIENCE_NS : PATIENCE_FOR_WORK_NS);
    if (!ready && hasWork && (ageNs > PATIENCE_NS || unjoined.room() < unjoined.size())) {
      addSequels(waiting, unjoined.removeAllOf(keyOf(waiting)));
    }
    return ready;
  }

  private boolean awaitsLateKernel(FlatRecord waiting) {
    return ranKernel(waiting)
        && watermarkNs - waiting.endNs < PATIENCE_FOR_OTHER_NS
        && !lost.anySince(waiting.startNs)
        && !correlations.disowned.contains(keyOf(waiting));
  }

  /** Tells whether nothing more can come for the call, as for most launches. */
  private boolean report(FlatRecord done, int own) {
    CallKind kind = done.callKind;
    boolean whole = kind == CallKind.WAIT;
    boolean touchesHost = false;
    int first = -1;
    for (int link = own; link != NONE; link = unjoined.after(link)) {
      int index = Unjoined.indexOf(link);
      FlatRecord found = unjoined.get(index);
      cutOff.joined(done, found);
      if (isWait(found)) {
        done.note += kind.hasNote() || kind == CallKind.WAIT ? 0 : found.note;
      } else if (isWork(found)) {
        first = first < 0 ? index : first;
        touchesHost |= done.blocking && Transfer.touchesHost(sink.symbols.kernelOf(found).name());
        whole |= kind == CallKind.LAUNCH && found.kind == OperationKind.KERNEL;
      }
      if (whole) {
        unjoined.unlink(found);
      }
    }
    done.blocking &= first < 0 || touchesHost;
    boolean parted = correlations.disowned.remove(keyOf(done));
    // A binding's call was noted when its link came.
    noteParted(parted && done.event == 0);
    boolean mayLack =
        (first < 0 || !promisesWork(done))
            && (watermarkNs < done.endNs || lost.anySince(done.startNs) || ranKernel(done));
    if (parted || (mayLack && done.kind != OperationKind.OTHER)) {
      sink.instances.spoil(done.instance);
    }
    // An operation's bytes and sizes would replace those of such a call, and its note.
    boolean together = first >= 0 && done.note == 0 && (done.bytes == 0 || kind == CallKind.LAUNCH);
    FlatRecord operation = together ? unjoined.get(first) : null;
    boolean joins = operation != null && operation.untimedBecause == 0 && unjoined.take(first);
    finished.add(operation != null && joins ? done.with(localMemory.join(done, operation)) : done);
    if (first < 0 && yielded) {
      lose(sink, done, YIELDED);
    } else if (first < 0 && promisesWork(done) && !captures.mayHold(done) && !parted) {
      lost.blame(done);
    }
    addSequels(done, own);
    return whole;
  }

  /** Adds operations to a call that is reported apart from them. It changes the record. */
  private void addSequels(FlatRecord of, int own) {
    of.form = FlatRecord.Form.SEQUEL;
    of.endNs = of.startNs;
    of.note = 0;
    for (int link = own; link != NONE; link = unjoined.after(link)) {
      int index = Unjoined.indexOf(link);
      if (unjoined.take(index)) {
        add(of, unjoined.get(index));
      }
    }
  }

  private void add(FlatRecord place, FlatRecord found) {
    if (found.untimedBecause != 0) {
      place.kind = found.kind;
      place.kernel = found.kernel;
      place.counted = true;
      sink.losses.add(Loss.Kind.UNTIMED, sink.symbols.names.get(found.untimedBecause), 1, place);
    } else if (isMemory(found)) {
      memory.add(place, found);
    } else if (isWork(found)) {
      finished.add(place.with(localMemory.join(place, found)));
    }
  }

  /** Gives up on a record's call if it is time to, and tells whether it has. */
  private boolean disown(int index) {
    FlatRecord found = unjoined.get(index);
    int key = unjoined.keyOf(index);
    int other = unjoined.otherKeyOf(index);
    boolean isWork = isWork(found);
    boolean matters = !isWait(found);
    if (isWork && (correlations.counted.remove(key) || correlations.counted.remove(other))) {
      unjoined.take(index);
      lost.cameAfterAll();
      unjoined.unlink(found);
      return true;
    }
    // A link means that its call is on the way. There are few of those, so they need not make room.
    boolean linked =
        matters
            && (Correlations.isLinked(key) || Correlations.isLinked(other))
            && !correlations.forgotten.contains(key);
    long ageNs = nowNs - found.endNs;
    boolean late = linked ? ageNs > PATIENCE_FOR_OTHER_NS : watermarkNs - found.endNs >= GRACE_NS;
    boolean mayYield = !matters || (!linked && ageNs > GRACE_NS / 4) || postedNs == Long.MAX_VALUE;
    boolean due = postedNs > found.endNs && (late || (mayYield && unjoined.isInTheWay()));
    if (!due && ageNs <= PATIENCE_FOR_WORK_NS) {
      unsettledNs = isWork ? Math.min(unsettledNs, found.startNs) : unsettledNs;
      unjoinedMemoryNs =
          Math.min(unjoinedMemoryNs, isMemory(found) ? found.startNs : Long.MAX_VALUE);
      return false;
    }
    if (isWork) {
      correlations.disowned.add(key);
      noteParted(correlations.forgotten.remove(key));
    }
    boolean isCutOff = cutOff.excludes(found);
    // A call that is no longer kept may have told of its allocation itself.
    boolean mayBeTold = isMemory(found) && found.bytes > 0 && correlations.forgotten.contains(key);
    found.task = 0;
    found.endNs = found.startNs;
    unjoined.take(index);
    if (isCutOff) {
      sink.losses.expect(isWork ? -1 : 0);
    } else if (!mayBeTold) {
      add(found, found);
    }
    return true;
  }

  private void noteParted(boolean parted) {
    if (parted) {
      sink.losses.add(Loss.Kind.FAULT, PARTED, 1);
    }
  }

  /** Whether the call causes device work, unless it is captured or has no bytes to move. */
  private static boolean promisesWork(FlatRecord call) {
    return call.error == 0 && call.kind != OperationKind.OTHER && call.callKind != CallKind.LIBRARY;
  }

  private boolean ranKernel(FlatRecord call) {
    return call.error == 0 && call.callKind == CallKind.LAUNCH && !captures.mayHold(call);
  }

  private static int keyOf(FlatRecord call) {
    return Correlations.keyOf(call.event, call.marker);
  }

  private static int keyOf(Records calls, int index) {
    return Correlations.keyOf(calls.event(index), calls.marker(index));
  }
}
