package dev.gpuagent.recorder;

import dev.gpuagent.model.Api;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.FlatRecord.Form;
import java.util.Arrays;

/** Records side by side in one array, which is how they travel and how they are added up. */
@SuppressWarnings("EnumOrdinal") // A record never leaves the JVM.
public final class Records {
  static final int WORDS = 19;
  static final int BYTES = WORDS * Long.BYTES;

  // The times, as in CallTimes. Until it is timed, its event and its marker stand in for two.
  private static final int START = 0;
  private static final int END = 1;
  private static final int OPERATION_START = 2;
  private static final int DURATION = 3;
  private static final int QUEUED = 4;
  private static final int SUBMITTED = 5;

  // No part of the shape, as each request has another. The high half of the range follows from its
  // low one.
  private static final int INSTANCE = 6;

  // The shape: what most launches share with the one before.
  private static final int THREAD = 7;
  private static final int BYTE_COUNT = 8;
  private static final int TASK = 9;
  private static final int SIZES = 10;
  private static final int PATH_AND_CALL = 13;
  private static final int THREAD_NAME_AND_RANGE = 14;
  private static final int APPLICATION_AND_STAGE = 15;
  private static final int ERROR_AND_LANE = 16;
  private static final int QUEUE_AND_NAME = 17;
  private static final int DETAIL_AND_FLAGS = 18;

  // Where the flags begin.
  private static final int CALL_KIND = 3;
  private static final int KIND = 7;
  private static final int TIMING = 9;
  private static final int API = 11;
  private static final int AWAITS_WORK = 12;
  private static final int BLOCKING = 13;
  private static final int TIMED = 14;
  private static final int STAMPED = 15;
  private static final int SUMMED = 16;
  private static final int DEVICE = 17;

  private static final Form[] FORMS = Form.values();
  private static final CallKind[] CALL_KINDS = CallKind.values();
  private static final OperationKind[] KINDS = OperationKind.values();
  private static final Timing[] TIMINGS = Timing.values();
  private static final Api[] APIS = Api.values();

  final long[] words;

  public Records(int capacity) {
    words = new long[capacity * WORDS];
  }

  int capacity() {
    return words.length / WORDS;
  }

  /** A note takes the place of sizes, which a call with a note does not have. */
  void set(int index, FlatRecord record) {
    long[] to = words;
    int at = index * WORDS;
    to[at + START] = record.startNs;
    to[at + END] = record.endNs;
    to[at + OPERATION_START] = record.timed ? record.operationStartNs : record.event;
    to[at + DURATION] = record.timed ? record.durationNs : record.marker;
    to[at + INSTANCE] = pair((int) (record.range >> 32), record.instance);
    to[at + THREAD] = record.thread;
    to[at + BYTE_COUNT] = record.bytes;
    to[at + TASK] = record.task;
    to[at + SIZES] = record.sizes[0];
    to[at + SIZES + 1] = record.sizes[1];
    to[at + SIZES + 2] = record.sizes[0] == 0 ? record.note : record.sizes[2];
    to[at + PATH_AND_CALL] = pair(record.path, record.call);
    to[at + THREAD_NAME_AND_RANGE] = pair(record.threadName, (int) record.range);
    to[at + APPLICATION_AND_STAGE] = pair(record.application, record.stage);
    to[at + ERROR_AND_LANE] = pair(record.error, record.lane);
    to[at + QUEUE_AND_NAME] = pair(record.queue, record.name);
    to[at + DETAIL_AND_FLAGS] =
        pair(record.timed ? record.attributes : record.untimedBecause, flagsOf(record));
  }

  public FlatRecord get(int index, FlatRecord into) {
    into.form = form(index);
    into.api = api(index);
    into.callKind = CALL_KINDS[flags(index) >> CALL_KIND & 15];
    into.kind = kind(index);
    into.timing = timing(index);
    into.awaitsWork = awaitsWork(index);
    into.blocking = isSet(index, BLOCKING);
    into.timed = isTimed(index);
    into.summed = isSummed(index);
    into.device = device(index);
    into.startNs = startNs(index);
    into.endNs = endNs(index);
    into.operationStartNs = into.event = word(index, OPERATION_START);
    into.durationNs = into.marker = word(index, DURATION);
    into.thread = thread(index);
    into.bytes = bytes(index);
    into.task = word(index, TASK);
    into.sizes[0] = word(index, SIZES);
    into.sizes[1] = word(index, SIZES + 1);
    into.sizes[2] = into.sizes[0] == 0 ? 0 : word(index, SIZES + 2);
    into.note = into.sizes[0] == 0 ? word(index, SIZES + 2) : 0;
    into.path = path(index);
    into.call = call(index);
    into.threadName = threadName(index);
    into.range = range(index);
    into.instance = instance(index);
    into.application = application(index);
    into.stage = stage(index);
    into.error = error(index);
    into.lane = lane(index);
    into.queue = high(index, QUEUE_AND_NAME);
    into.name = name(index);
    into.attributes = into.timed ? high(index, DETAIL_AND_FLAGS) : 0;
    into.untimedBecause = into.timed ? 0 : high(index, DETAIL_AND_FLAGS);
    return into;
  }

  /** Gives a record that awaited its work the operation's time. */
  public void time(int index, Timing timing, long startNs, long durationNs) {
    int at = index * WORDS;
    words[at + OPERATION_START] = startNs;
    words[at + DURATION] = durationNs;
    words[at + DETAIL_AND_FLAGS] |= 1 << TIMED | timing.ordinal() << TIMING;
  }

  /** Adds OpenCL's other two times. */
  public void stamp(int index, long queuedToStartNs, long submitToStartNs) {
    int at = index * WORDS;
    words[at + QUEUED] = queuedToStartNs;
    words[at + SUBMITTED] = submitToStartNs;
    words[at + DETAIL_AND_FLAGS] |= 1 << STAMPED;
  }

  public long startNs(int index) {
    return words[index * WORDS + START];
  }

  public long endNs(int index) {
    return words[index * WORDS + END];
  }

  public long event(int index) {
    return words[index * WORDS + OPERATION_START];
  }

  public long marker(int index) {
    return words[index * WORDS + DURATION];
  }

  public int lane(int index) {
    return (int) words[index * WORDS + ERROR_AND_LANE];
  }

  public int device(int index) {
    return (int) words[index * WORDS + DETAIL_AND_FLAGS] >>> DEVICE;
  }

  long operationStartNs(int index) {
    return words[index * WORDS + OPERATION_START];
  }

  long durationNs(int index) {
    return words[index * WORDS + DURATION];
  }

  /** The end of the call or of its operation, whichever is later. */
  long latestNs(int index) {
    return isTimed(index)
        ? Math.max(endNs(index), operationStartNs(index) + durationNs(index))
        : endNs(index);
  }

  long bytes(int index) {
    return word(index, BYTE_COUNT);
  }

  int path(int index) {
    return high(index, PATH_AND_CALL);
  }

  int call(int index) {
    return (int) word(index, PATH_AND_CALL);
  }

  long thread(int index) {
    return word(index, THREAD);
  }

  int threadName(int index) {
    return high(index, THREAD_NAME_AND_RANGE);
  }

  long range(int index) {
    return pair(high(index, INSTANCE), (int) word(index, THREAD_NAME_AND_RANGE));
  }

  int instance(int index) {
    return (int) word(index, INSTANCE);
  }

  int application(int index) {
    return high(index, APPLICATION_AND_STAGE);
  }

  int stage(int index) {
    return (int) word(index, APPLICATION_AND_STAGE);
  }

  int error(int index) {
    return high(index, ERROR_AND_LANE);
  }

  int name(int index) {
    return (int) word(index, QUEUE_AND_NAME);
  }

  Form form(int index) {
    return FORMS[flags(index) & 7];
  }

  Api api(int index) {
    return APIS[flags(index) >> API & 1];
  }

  OperationKind kind(int index) {
    return KINDS[flags(index) >> KIND & 3];
  }

  Timing timing(int index) {
    return TIMINGS[flags(index) >> TIMING & 3];
  }

  boolean awaitsWork(int index) {
    return isSet(index, AWAITS_WORK);
  }

  boolean isTimed(int index) {
    return isSet(index, TIMED);
  }

  boolean isSummed(int index) {
    return isSet(index, SUMMED);
  }

  /** The end of the run from {@code from} whose records all go one way, and on one lane. */
  int endOfRun(int from, int to) {
    int end = from + 1;
    while (end < to
        && word(end, DETAIL_AND_FLAGS) == word(from, DETAIL_AND_FLAGS)
        && lane(end) == lane(from)) {
      end++;
    }
    return end;
  }

  void readTimes(int index, CallTimes times) {
    System.arraycopy(words, index * WORDS, times.values, 0, CallTimes.COUNT);
    times.stamped = isSet(index, STAMPED);
  }

  /** Of what tells most shapes apart. */
  int shapeHash(int index) {
    int at = index * WORDS;
    long mixed =
        words[at + PATH_AND_CALL]
            + 31 * words[at + QUEUE_AND_NAME]
            + 961 * words[at + THREAD_NAME_AND_RANGE]
            + 29_791 * (words[at + BYTE_COUNT] + words[at + SIZES]);
    return (int) ((mixed * 0x9E3779B97F4A7C15L) >>> 44);
  }

  /** Whether two records differ in their times at most. */
  boolean hasShapeOf(int index, Records others, int other) {
    return Arrays.equals(
        words,
        index * WORDS + THREAD,
        (index + 1) * WORDS,
        others.words,
        other * WORDS + THREAD,
        (other + 1) * WORDS);
  }

  void copyTo(int index, Records others, int other) {
    System.arraycopy(words, index * WORDS, others.words, other * WORDS, WORDS);
  }

  private static int flagsOf(FlatRecord record) {
    return record.form.ordinal()
        | record.callKind.ordinal() << CALL_KIND
        | record.kind.ordinal() << KIND
        | record.timing.ordinal() << TIMING
        | record.api.ordinal() << API
        | (record.awaitsWork ? 1 << AWAITS_WORK : 0)
        | (record.blocking ? 1 << BLOCKING : 0)
        | (record.timed ? 1 << TIMED : 0)
        | (record.summed ? 1 << SUMMED : 0)
        | record.device << DEVICE;
  }

  private int flags(int index) {
    return (int) words[index * WORDS + DETAIL_AND_FLAGS];
  }

  private boolean isSet(int index, int flag) {
    return ((words[index * WORDS + DETAIL_AND_FLAGS] >> flag) & 1) != 0;
  }

  private long word(int index, int word) {
    return words[index * WORDS + word];
  }

  private int high(int index, int word) {
    return (int) (words[index * WORDS + word] >> 32);
  }

  private static long pair(int high, int low) {
    return (long) high << 32 | (low & 0xFFFFFFFFL);
  }
}
