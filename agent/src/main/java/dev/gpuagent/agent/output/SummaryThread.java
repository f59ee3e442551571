package dev.gpuagent.agent.output;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RecordingAnalysis;
import dev.gpuagent.analysis.findings.Chronology;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.reports.TextReport;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the summary's analysis up to date with the totals, at a cost that follows the keys and not
 * the launches. It needs nothing of the disk.
 */
public final class SummaryThread {
  private static final long PERIOD_NS = 1_000_000_000;
  private static final int MAX_MOMENTS = 4096;

  /** The trace's end goes first, unless the disk stands still. */
  private static final long TRACE_WAIT_NS = 300_000_000;

  /** Findings may go on for this share of a stop's time. The rest is the energy fit's. */
  private static final double FINDINGS_SHARE = 0.76;

  public final Latch done = new Latch();

  private final Recorder recorder;
  private final TraceThread trace;
  private final LiveFigures live;
  private final Faults faults;
  private final Thread thread;
  private List<EnergyCharge> charges = List.of();
  private @Nullable Analysis analysis;
  private @Nullable RecordingAnalysis recording;

  /** The latest pauses and readings that findings need. */
  private final Deque<Event> moments = new ArrayDeque<>();

  private volatile @Nullable String text;
  private boolean ended;

  /** It runs {@code preparation} first, for which the program should not wait. */
  public SummaryThread(
      Recorder recorder,
      TraceThread trace,
      LiveFigures live,
      Supplier<ProcessInfo> process,
      Runnable preparation,
      Log log) {
    this.recorder = recorder;
    this.trace = trace;
    this.live = live;
    faults = new Faults(log);
    List<BooleanSupplier> steps =
        List.of(
            () -> begin(process, preparation),
            this::count,
            this::publishFigures,
            this::diagnose,
            this::publishAll);
    thread = OwnThreads.create("gpuagent-summary", () -> run(steps));
  }

  public void start() {
    thread.start();
  }

  /** Null until the recording has ended. Before it is {@link #done}, it has the figures alone. */
  public @Nullable String text() {
    return text;
  }

  private void run(List<BooleanSupplier> steps) {
    try {
      faults.persist("the summary was not finished", steps);
    } finally {
      trace.charge(charges);
      done.open();
      live.end();
    }
  }

  private boolean begin(Supplier<ProcessInfo> process, Runnable preparation) {
    preparation.run();
    analysis =
        new Analysis(
            recorder.budget.bytesFor(Budget.Share.SUMMARY),
            recorder.budget.bytesFor(Budget.Share.FINDINGS));
    recording = analysis.begin(process.get());
    live.begin(analysis, recording);
    return false;
  }

  private boolean count() {
    boolean going = recorder.ending() == null;
    recorder.summary.take(this::count);
    live.publish(!going);
    recorder.summary.await(going ? PERIOD_NS : 0);
    return going;
  }

  /** An event that fails is not tried again, as a part of it may have been counted. */
  private void count(Event event) {
    try {
      requireNonNull(recording).count(event);
      if (event instanceof InstanceTotals instances) {
        live.add(instances);
      } else if (Chronology.needs(event)) {
        moments.add(event);
        if (moments.size() > MAX_MOMENTS) {
          moments.remove();
        }
      }
    } catch (RuntimeException | Error fault) {
      faults.costly = fault;
    }
  }

  private boolean publishFigures() {
    trace.ended.await(System.nanoTime() + TRACE_WAIT_NS);
    if (!ended) {
      String reason = recorder.faults.reason() != null ? recorder.faults.reason() : faults.reason();
      if (reason != null) {
        Profile counted = requireNonNull(analysis).soFar();
        recorder
            .faultLosses(reason, counted.operations() + counted.notMeasured())
            .forEach(this::count);
      }
      ended = true;
      requireNonNull(recording).end(reason == null);
    }
    publish(requireNonNull(analysis).soFar());
    return false;
  }

  private boolean diagnose() {
    Recorder.Stop stop = requireNonNull(recorder.ending());
    RecordingAnalysis all = requireNonNull(recording);
    // The records that the trace has not taken by then are omitted from it.
    trace.ended.await(TraceThread.backlogDeadlineNs(stop));
    for (Event moment; (moment = moments.poll()) != null; ) {
      all.diagnose(moment);
    }
    recorder.timeline.replayLatest(all::diagnose, stop.afterNs(FINDINGS_SHARE));
    return false;
  }

  private boolean publishAll() {
    charges = requireNonNull(analysis).charges();
    publish(analysis.result());
    live.finish();
    return false;
  }

  private void publish(Profile profile) {
    StringWriter summary = new StringWriter();
    TextReport.summary(profile, new PrintWriter(summary));
    text = summary.toString();
  }
}
