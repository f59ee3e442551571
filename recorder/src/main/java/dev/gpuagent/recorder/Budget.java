package dev.gpuagent.recorder;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * The option {@code memory}, shared out among the tables and queues.
 *
 * @param outsideHeap gives zeroed memory in native byte order, which is freed with its buffer
 */
public record Budget(long bytes, IntFunction<ByteBuffer> outsideHeap) {
  public static final long DEFAULT_BYTES = 32L << 20;
  public static final long MIN_BYTES = 1L << 20;
  public static final long MAX_BYTES = 2L << 30;

  /** The parts of the budget, in 64ths. */
  public enum Share {
    /** Records that wait for the device or the disk. CUDA's waiting work borrows from it. */
    RECORDS(32),
    RINGS(2),
    PATHS(14),
    /** There are two: the native door's hooks fill one while the other is read. */
    MAILBOX(1),
    STACK_HASHES(2),
    FRAMES(4),
    NAMES(2),
    /** The most that may be borrowed: by CUPTI's buffers, and by CUDA calls that wait. */
    CUPTI_BUFFERS(14),
    CUDA_CALLS(12),
    /** The totals that wait for the trace, and those that wait for the summary. */
    TRACE_FEED(6),
    SUMMARY_FEED(3),
    /** All that the summary and the live views add up. */
    SUMMARY(8);

    private final int parts;

    Share(int parts) {
      this.parts = parts;
    }
  }

  /** How many instances of ranges may be unfinished. They are on the heap only while they are. */
  int instances() {
    return (int) (bytes / 2048);
  }

  public int bytesFor(Share share) {
    return (int) (bytes / 64 * share.parts);
  }
}
