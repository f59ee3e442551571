package dev.gpuagent.recorder;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * The option {@code memory}, shared out among the tables and queues.
 *
 * @param outsideHeap gives zeroed memory in native byte order, which is freed with its buffer
 */
public record Budget(long bytes, IntFunction<ByteBuffer> outsideHeap) {
  public static final long DEFAULT_BYTES = 48L << 20;
  public static final long MIN_BYTES = 1L << 20;
  public static final long MAX_BYTES = 2L << 30;

  /** The parts of the budget, in 96ths. */
  public enum Share {
    /** Records that wait for the device or the disk. */
    RECORDS(29),
    RINGS(2),
    PATHS(11),
    STACK_HASHES(2),
    FRAMES(4),
    /** Of kernels, calls, queues, threads and ranges: the first for good, and the latest. */
    NAMES(3),
    RECENT_NAMES(5),
    /** Native hooks fill one half while the other is read. */
    MAILBOX(2),
    /** The totals that wait for the trace, and those that wait for the summary. */
    TRACE_FEED(6),
    SUMMARY_FEED(3),
    /** All that the summary and the live views add up. */
    SUMMARY(8),
    /** What the summary's findings rest on. */
    FINDINGS(2),
    TRACE_WRITER(2),
    /** Turns the oldest files into totals, for the option disk. */
    FOLD(6),
    /** Metrics that wait for a scraper to read them. */
    METRICS_PAGE(1),
    /** The stacks that the idle sampler has named. */
    IDLE_STACKS(1),
    /** These two only save time. */
    FRAME_NAMES(0.5),
    DEMANGLED_NAMES(0.5),
    /** The sums of held memory. */
    HOLDERS(1),
    /** The work of sampled requests: while they run, and until it is sent. */
    SPANS(2),
    /** Instances of ranges, until their work is over. */
    INSTANCES(5);

    private final double parts;

    Share(double parts) {
      this.parts = parts;
    }

    public int of(long budgetBytes) {
      return (int) (budgetBytes * parts / 96);
    }
  }

  public int bytesFor(Share share) {
    return share.of(bytes);
  }
}
