package dev.gpuagent.recorder;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Repeat;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.FlatRecord.Form;
import java.util.Arrays;

/** Records side by side in one array, which is how they travel and how they are added up. */
@SuppressWarnings("EnumOrdinal") // A record never leaves the JVM.
public final class Records {
  static final int WORDS = 20;
  static final int BYTES = WORDS * Long.BYTES;

  // The times, as in CallTimes. Until it is timed, its event and its marker stand in for two.
  private static final int START = 0;
  private static final int END = 1;
  private static final int OPERATION_START = 2;
  private static final int DURATION = 3;
  private static final int FIRST_EXTRA = 4;
  private static final int SECOND_EXTRA = 5;

  // No part of the shape, as each request has another.
  private static final int INSTANCE = 6;
  private static final int SPAN = 7;

  // The shape: what most launches share with the one before.
  private static final int THREAD = 8;
  private static final int BYTE_COUNT = 9;
  private static final int TASK = 10;
  private static final int SIZES = 11;
  private static final int RANGE_AND_CALL = 14;
  private static final int KERNEL_AND_ERROR = 15;
  private static final int THREAD_NAME_AND_APPLICATION = 16;
  private static final int PATH_AND_STAGE = 17;
  private static final int QUEUE_REASON_AND_LANE = 18;
  private static final int DEVICE_AND_FLAGS = 19;

  // Where the flags begin.
  private static final int CALL_KIND = 3;
  private static final int KIND = 7;
  private static final int TIMING = 9;
  private static final int EXTRAS = 11;
  private static final int AWAITS_WORK = 13;
  private static final int BLOCKING = 14;
  private static final int TIMED = 15;
  private static final int SUMMED = 16;
  private static final int REPEAT = 17;
  private static final int API = 19;

  private static final Form[] FORMS = Form.values();
  private static final CallKind[] CALL_KINDS = CallKind.values();
  private static final OperationKind[] KINDS = OperationKind.values();
  private static final Timing[] TIMINGS = Timing.values();
  private static final Repeat[] REPEATS = Repeat.values();
  private static final Extras[] ALL_EXTRAS = Extras.values();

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
    to[at + FIRST_EXTRA] = record.firstExtra;
    to[at + SECOND_EXTRA] = record.secondExtra;
    to[at + INSTANCE] = Integer.toUnsignedLong(record.instance);
    to[at + SPAN] = record.span;
    to[at + THREAD] = record.thread;
    to[at + BYTE_COUNT] = record.bytes;
    to[at + TASK] = record.task;
    to[at + SIZES] = record.sizes[0];
    to[at + SIZES + 1] = record.sizes[1];
    to[at + SIZES + 2] = record.sizes[0] == 0 ? record.note : record.sizes[2];
    to[at + RANGE_AND_CALL] = ids(record.range, record.call);
    to[at + KERNEL_AND_ERROR] = ids(record.kernel, record.error);
    to[at + THREAD_NAME_AND_APPLICATION] = ids(record.threadName, record.application);
    to[at + PATH_AND_STAGE] = pair(record.path, record.stage);
    to[at + QUEUE_REASON_AND_LANE] =
        pair((int) ids(record.queue, record.untimedBecause), record.lane);
    to[at + DEVICE_AND_FLAGS] = pair(record.device, flagsOf(record));
  }

  public FlatRecord get(int index, FlatRecord into) {
    int flags = flags(index);
    into.form = form(index);
    into.api = flags >> API;
    into.callKind = callKind(index);
    into.kind = KINDS[flags >> KIND & 3];
    into.timing = TIMINGS[flags >> TIMING & 3];
    into.repeat = REPEATS[flags >> REPEAT & 3];
    into.extras = extras(index);
    into.awaitsWork = isSet(index, AWAITS_WORK);
    into.blocking = isSet(index, BLOCKING);
    into.timed = isTimed(index);
    into.summed = isSummed(index);
    into.device = device(index);
    into.startNs = startNs(index);
    into.endNs = endNs(index);
    into.operationStartNs = into.event = event(index);
    into.durationNs = into.marker = marker(index);
    into.firstExtra = word(index, FIRST_EXTRA);
    into.secondExtra = word(index, SECOND_EXTRA);
    into.instance = instance(index);
    into.span = word(index, SPAN);
    into.thread = thread(index);
    into.bytes = bytes(index);
    into.task = word(index, TASK);
    into.sizes[0] = word(index, SIZES);
    into.sizes[1] = word(index, SIZES + 1);
    into.sizes[2] = into.sizes[0] == 0 ? 0 : word(index, SIZES + 2);
    into.note = note(index);
    into.range = range(index);
    into.call = (char) word(index, RANGE_AND_CALL);
    into.kernel = word(index, KERNEL_AND_ERROR) >>> Interner.ID_BITS;
    into.error = (char) word(index, KERNEL_AND_ERROR);
    into.threadName = word(index, THREAD_NAME_AND_APPLICATION) >>> Interner.ID_BITS;
    into.application = (char) word(index, THREAD_NAME_AND_APPLICATION);
    into.path = path(index);
    into.stage = (int) word(index, PATH_AND_STAGE);
    into.queue = high(index, QUEUE_REASON_AND_LANE) >>> Interner.ID_BITS;
    into.untimedBecause = (char) high(index, QUEUE_REASON_AND_LANE);
    into.lane = lane(index);
    return into;
  }

  /** Gives a record that awaited its work the operation's time. */
  public void time(int index, Timing timing, long startNs, long durationNs) {
    int at = index * WORDS;
    words[at + OPERATION_START] = startNs;
    words[at + DURATION] = durationNs;
    words[at + DEVICE_AND_FLAGS] |= 1 << TIMED | timing.ordinal() << TIMING;
  }

  /** Gives it the two numbers that its timer has beside the times. */
  public void addExtras(int index, Extras extras, long first, long second) {
    int at = index * WORDS;
    words[at + FIRST_EXTRA] = first;
    words[at + SECOND_EXTRA] = second;
    words[at + DEVICE_AND_FLAGS] |= extras.ordinal() << EXTRAS;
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
    return (int) word(index, QUEUE_REASON_AND_LANE);
  }

  public int device(int index) {
    return high(index, DEVICE_AND_FLAGS);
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

  public long task(int index) {
    return word(index, TASK);
  }

  long thread(int index) {
    return word(index, THREAD);
  }

  int instance(int index) {
    return (int) word(index, INSTANCE);
  }

  int path(int index) {
    return high(index, PATH_AND_STAGE);
  }

  long range(int index) {
    return word(index, RANGE_AND_CALL) >>> Interner.ID_BITS;
  }

  void setRange(int index, long range) {
    words[index * WORDS + RANGE_AND_CALL] = ids(range, (char) word(index, RANGE_AND_CALL));
  }

  long bytes(int index) {
    return word(index, BYTE_COUNT);
  }

  /** For how long the call was blocked by the device. */
  long waitNs(int index) {
    CallKind kind = callKind(index);
    if (form(index) != Form.CALL || kind.hasNote()) {
      return 0;
    }
    return kind == CallKind.WAIT || isSet(index, BLOCKING)
        ? endNs(index) - startNs(index)
        : note(index);
  }

  public long note(int index) {
    return word(index, SIZES) == 0 ? word(index, SIZES + 2) : 0;
  }

  public CallKind callKind(int index) {
    return CALL_KINDS[flags(index) >> CALL_KIND & 15];
  }

  Form form(int index) {
    return FORMS[flags(index) & 7];
  }

  private Extras extras(int index) {
    return ALL_EXTRAS[flags(index) >> EXTRAS & 3];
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
        && word(end, DEVICE_AND_FLAGS) == word(from, DEVICE_AND_FLAGS)
        && word(end, QUEUE_REASON_AND_LANE) == word(from, QUEUE_REASON_AND_LANE)) {
      end++;
    }
    return end;
  }

  void readTimes(int index, CallTimes times) {
    System.arraycopy(words, index * WORDS, times.values, 0, CallTimes.COUNT);
    times.extras = extras(index);
  }

  /** Of what tells most shapes apart. */
  int shapeHash(int index) {
    int at = index * WORDS;
    long mixed =
        words[at + PATH_AND_STAGE]
            + 31 * (words[at + KERNEL_AND_ERROR] + words[at + QUEUE_REASON_AND_LANE])
            + 961 * words[at + RANGE_AND_CALL]
            + 7919 * words[at + THREAD]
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
        | record.repeat.ordinal() << REPEAT
        | record.api << API
        | (record.awaitsWork ? 1 << AWAITS_WORK : 0)
        | (record.blocking ? 1 << BLOCKING : 0)
        | (record.timed ? 1 << TIMED : 0)
        | (record.summed ? 1 << SUMMED : 0)
        | record.extras.ordinal() << EXTRAS;
  }

  private int flags(int index) {
    return (int) words[index * WORDS + DEVICE_AND_FLAGS];
  }

  private boolean isSet(int index, int flag) {
    return ((words[index * WORDS + DEVICE_AND_FLAGS] >> flag) & 1) != 0;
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

  /** Those of a {@link DetailInterner} and of an {@link Interner}. */
  private static long ids(long high, int low) {
    return high << Interner.ID_BITS | low;
  }
}
