package dev.gpuagent.recorder;

import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An instance of a range, until its work is reported. Whatever may still launch in it holds it: the
 * range, the ranges within, and the tasks that were handed on.
 */
public final class OpenInstance {
  private static final int MAX_ID_LENGTH = 128;

  /** Shared by all recordings, as a range may outlive one. */
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** What its records carry. It is odd. */
  public final int number = NUMBERS.addAndGet(2) | 1;

  final String range;

  /** Null for one that is not counted, and only ties its work to others or to a request. */
  final @Nullable String id;

  final long startNs;

  /** The one that it is, or lies in. */
  final @Nullable OpenRequest request;

  final boolean isRequest;

  /** Itself, and then each one around it. */
  final OpenInstance[] countsIn;

  volatile boolean closed;
  volatile long releasedNs;
  volatile boolean lacksWork;

  /** If it stands for several like ones that cannot be told apart, how many. */
  public volatile long repeats;

  // For the holder of the recorder's lock.
  long latestNs;
  boolean hasCalls;
  @Nullable WorkBySpan bySpan;

  /** How many of its calls wait for the device, and whether it waits for nothing else. */
  int waiting;

  boolean awaitsLastCall;

  private long gpuNs;
  private long waitNs;
  private long queuedNs;
  private long bytes;
  private long ranUntilNs = Long.MIN_VALUE;

  private final List<OpenInstance> outers;

  /** Negative once it can be held no more. A request can for a while at 0, as a task may wait. */
  private final AtomicInteger holders = new AtomicInteger(1);

  private final AtomicBoolean holdsOuters = new AtomicBoolean(true);

  /** Null until a recorder knows of it. */
  private volatile @Nullable Queue<Release> released;

  /** A moment from which no one held it. A request may have several. */
  record Release(OpenInstance instance, long timeNs) {}

  /**
   * Takes over the caller's holds on the outer ones.
   *
   * @param request null unless it is one itself
   */
  public OpenInstance(
      String range,
      @Nullable String id,
      long startNs,
      @Nullable OpenRequest request,
      List<OpenInstance> outers) {
    this.range = range;
    this.id = id != null && id.length() > MAX_ID_LENGTH ? id.substring(0, MAX_ID_LENGTH) : id;
    this.startNs = startNs;
    this.outers = outers;
    this.request = request != null || outers.isEmpty() ? request : outers.get(0).request;
    isRequest = request != null;
    latestNs = startNs;
    List<OpenInstance> all = new ArrayList<>(List.of(this));
    for (OpenInstance outer : outers) {
      for (OpenInstance each : outer.countsIn) {
        if (!all.contains(each)) {
          all.add(each);
        }
      }
    }
    countsIn = all.toArray(new OpenInstance[0]);
  }

  /** The instance, if there is one and it could still be held. */
  public static @Nullable OpenInstance hold(@Nullable OpenInstance instance) {
    return instance != null
            && instance.holders.updateAndGet(
                    n -> n < 0 || (n == 0 && !instance.isRequest) ? n : n + 1)
                > 0
        ? instance
        : null;
  }

  public boolean liesIn(OpenInstance other) {
    return List.of(countsIn).contains(other);
  }

  /** Its own range has ended. */
  public void close() {
    closed = true;
  }

  public void release() {
    // First, so that whoever finds it free also finds its time.
    releasedNs = System.nanoTime();
    if (holders.decrementAndGet() == 0) {
      synchronized (this) {
        if (released != null) {
          released.add(new Release(this, releasedNs));
        }
      }
      if (holdsOuters.getAndSet(false)) {
        outers.forEach(OpenInstance::release);
      }
    }
  }

  /** False for a request whose work no recorder has been told to expect. */
  public boolean isAdmitted() {
    return released != null;
  }

  synchronized void admit(Map<Integer, OpenInstance> byNumber, Queue<Release> queue) {
    if (released == null && isHeld()) {
      byNumber.put(number, this);
      released = queue;
    }
  }

  /** False if it has been held again. */
  boolean seal() {
    return holders.updateAndGet(n -> n == 0 ? -1 : n) < 0;
  }

  /** A request that makes no GPU call leaves nothing behind. */
  boolean counts() {
    return hasCalls || !isRequest;
  }

  boolean isHeld() {
    return holders.get() > 0;
  }

  /** The queued time is exact if its operations come in the order in which they ran. */
  void add(Records records, int index) {
    hasCalls = true;
    waitNs += records.waitNs(index);
    latestNs = Math.max(latestNs, records.latestNs(index));
    if (records.isTimed(index)) {
      long beganNs = records.operationStartNs(index);
      gpuNs += records.durationNs(index);
      bytes += records.bytes(index);
      queuedNs += Math.max(0, beganNs - Math.max(records.startNs(index), ranUntilNs));
      ranUntilNs = Math.max(ranUntilNs, beganNs + records.durationNs(index));
    }
  }

  long endNs() {
    return isHeld() ? latestNs : Math.max(latestNs, releasedNs);
  }

  Map<Usage, Long> usage() {
    return new EnumMap<>(
        Map.of(Usage.GPU, gpuNs, Usage.WAIT, waitNs, Usage.QUEUED, queuedNs, Usage.BYTES, bytes));
  }
}
