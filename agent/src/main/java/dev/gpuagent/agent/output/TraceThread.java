package dev.gpuagent.agent.output;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Timeline;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes the timeline and the rest to the disk. No one waits for it but at the end. */
public final class TraceThread {
  private static final long FLUSH_PERIOD_NS = 400_000_000;
  private static final long FLUSH_WAIT_NS = 1_000_000_000;

  // The backlog's share of a stop's time, and what it gets at least after the recorder's end.
  private static final double BACKLOG_SHARE = 0.35;
  private static final long LEAST_BACKLOG_NS = 150_000_000;

  /** Done once the first file is open, or is known not to open. */
  public final Latch opened = new Latch();

  /** Done once the totals and the end marker are written, or never will be. */
  public final Latch ended = new Latch();

  /** For the energy that follows the end marker. */
  private final Latch charged = new Latch();

  private List<EnergyCharge> charges = List.of();

  public final Latch closed = new Latch();

  private final Recorder recorder;
  private final Faults faults;
  private final Thread thread;
  private volatile @Nullable TraceOutput output;
  private long flushedNs = System.nanoTime();
  private @Nullable Long backlogDeadlineNs;
  private volatile boolean whole;
  private volatile @Nullable Latch flushWanted;

  /** The process is described on this thread, as the host's name can take seconds. */
  public TraceThread(Recorder recorder, Options options, Supplier<ProcessInfo> process, Log log) {
    this.recorder = recorder;
    faults = new Faults(log);
    List<BooleanSupplier> steps =
        List.of(() -> open(options, process, log), this::write, this::writeBacklog, this::end);
    thread = OwnThreads.create("gpuagent-timeline", () -> run(steps));
  }

  public void start() {
    thread.start();
  }

  /** Null until it is {@link #opened}. */
  public @Nullable Path path() {
    TraceOutput open = output;
    return open == null ? null : open.files.current();
  }

  /** Why the trace is not being written, or null. */
  public @Nullable String failure() {
    TraceOutput open = output;
    String fault = faults.reason();
    return fault != null
        ? fault
        : open == null || !opened.isOpen() ? "the trace could not be opened in time" : open.failure;
  }

  /** The summary's last lines: where the trace is, and how to open it. */
  public String hint() {
    TraceOutput open = output;
    return open == null ? "" : open.hint(whole);
  }

  /** Waits, briefly, until the totals so far would survive a crash. For one thread at a time. */
  public void awaitFlush() {
    Latch flushed = new Latch();
    flushWanted = flushed;
    recorder.timeline.rest.wake();
    flushed.await(System.nanoTime() + (ended.isOpen() ? 0 : FLUSH_WAIT_NS));
  }

  /** Lets it write the energy, and close the trace. */
  void charge(List<EnergyCharge> energy) {
    charges = energy;
    charged.open();
  }

  static long backlogDeadlineNs(Recorder.Stop stop) {
    return stop.afterNs(BACKLOG_SHARE);
  }

  private void run(List<BooleanSupplier> steps) {
    try {
      if (faults.persist("the trace was not finished", steps)) {
        charged.await();
        requireNonNull(output).close(charges);
      }
    } finally {
      opened.open();
      ended.open();
      closed.open();
    }
  }

  private boolean open(Options options, Supplier<ProcessInfo> process, Log log) {
    TraceOutput open = output != null ? output : new TraceOutput(options, process.get(), log);
    output = open;
    if (options.traced) {
      open.open();
    }
    opened.open();
    return false;
  }

  private boolean write() {
    TraceOutput open = requireNonNull(output);
    Timeline timeline = recorder.timeline;
    if (recorder.ending() != null) {
      return false;
    }
    boolean more = takeTimeline(open);
    long nowNs = System.nanoTime();
    Latch awaited = flushWanted;
    if (nowNs - flushedNs >= FLUSH_PERIOD_NS || timeline.rest.isFillingUp() || awaited != null) {
      timeline.takeRest(open);
      open.flush();
      if (awaited != null) {
        flushWanted = null;
        awaited.open();
      }
      flushedNs = nowNs;
    }
    more |= open.foldSome();
    if (!more) {
      timeline.rest.await(flushedNs + FLUSH_PERIOD_NS - System.nanoTime());
    }
    return true;
  }

  private boolean writeBacklog() {
    Recorder.Stop stop = requireNonNull(recorder.ending());
    if (backlogDeadlineNs == null) {
      long leftNs = backlogDeadlineNs(stop) - System.nanoTime();
      backlogDeadlineNs = System.nanoTime() + Math.max(LEAST_BACKLOG_NS, leftNs);
    } else if (System.nanoTime() - backlogDeadlineNs > 0) {
      recorder.timeline.omitBacklog();
    }
    return takeTimeline(requireNonNull(output));
  }

  private boolean takeTimeline(TraceOutput open) {
    if (open.hasRoomForTimeline()) {
      return recorder.timeline.take(open);
    }
    recorder.timeline.omitBacklog();
    return false;
  }

  private boolean end() {
    TraceOutput open = requireNonNull(output);
    if (!whole) {
      recorder.timeline.takeRest(open);
      List<Loss> losses = recorder.faultLosses(recorder.faults.reason(), open.operations());
      losses.forEach(open::accept);
      open.end(losses.isEmpty());
      whole = true;
    }
    ended.open();
    return false;
  }
}
