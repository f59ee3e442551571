package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Losses;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Operations whose records never came. CUPTI tells only how many they are, so they wait for the
 * calls that turn out to lack their work, and are counted on those lines.
 */
final class LostRecords {
  /** Past this many, the oldest are counted without a line. */
  private static final int BATCHES_KEPT = 1024;

  private final Losses losses;
  private final Deque<Batch> batches = new ArrayDeque<>();

  /** Calls that were counted as untimed, and whose operations have not come. */
  private final AtomicLong countedAlready = new AtomicLong();

  private long latestNs = Long.MIN_VALUE;

  private static final class Batch {
    final FlatRecord noPlace = new FlatRecord();
    final String reason;
    long count;

    Batch(String reason, long count, long timeNs) {
      this.reason = reason;
      this.count = count;
      noPlace.form = FlatRecord.Form.UNATTRIBUTED;
      noPlace.startNs = timeNs;
      noPlace.counted = true;
    }
  }

  LostRecords(Losses losses) {
    this.losses = losses;
  }

  void add(String reason, long count, long nowNs) {
    if (count > 0) {
      losses.expect(count);
      batches.add(new Batch(reason, count, nowNs));
      latestNs = nowNs;
    }
  }

  /** Notes that records were lost, and not how many. */
  void addUncounted(long nowNs) {
    latestNs = nowNs;
  }

  /** If so, a call that began then may lack some of its operations. */
  boolean anySince(long timeNs) {
    return latestNs >= timeNs;
  }

  /** Notes a call that found no room. For any thread. */
  void countedUntimed() {
    countedAlready.incrementAndGet();
  }

  /** The operation of such a call has come, and must not count again. */
  void cameAfterAll() {
    losses.expect(-1);
    countedAlready.decrementAndGet();
  }

  /** Counts one of them on a call that lacks its work, if any is left. */
  void blame(FlatRecord call) {
    Batch oldest = batches.peek();
    if (oldest != null) {
      if (--oldest.count <= 0) {
        batches.remove();
      }
      call.counted = true;
      losses.add(Loss.Kind.DROPPED, oldest.reason, 1, call);
    }
  }

  /** Counts those that no call can still turn out to lack. */
  void giveUpBefore(long timeNs) {
    // Only the end tells whether the operations that were counted already are among them.
    while (batches.size() > BATCHES_KEPT
        || (!batches.isEmpty()
            && batches.element().noPlace.startNs < timeNs
            && countedAlready.get() == 0)) {
      giveUp(batches.remove());
    }
  }

  void giveUpAll() {
    for (Batch oldest; (oldest = batches.poll()) != null; ) {
      long twice = Math.min(oldest.count, countedAlready.get());
      countedAlready.addAndGet(-twice);
      losses.expect(-twice);
      oldest.count -= twice;
      giveUp(oldest);
    }
  }

  private void giveUp(Batch batch) {
    losses.add(Loss.Kind.DROPPED, batch.reason, batch.count, batch.noPlace);
  }
}
