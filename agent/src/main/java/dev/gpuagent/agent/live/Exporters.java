package dev.gpuagent.agent.live;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.InstanceListener;
import dev.gpuagent.recorder.Instances;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the exporters that the options ask for, each on a thread of its own. OpenTelemetry loads
 * there, and whatever goes wrong costs one line.
 */
public final class Exporters implements InstanceListener {
  static final String SLOW = "it does not answer in time";
  private static final String METRICS_PATH = "/v1/metrics";
  private static final long PUSH_WAIT_NS = 10_000_000_000L;

  private final Options options;
  private final LiveFigures figures;
  private final Log log;
  private final Latch pushed = new Latch();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicBoolean warnedOfSpans = new AtomicBoolean();
  private final ChildSpans spans;
  private final Latch spansPushed = new Latch();
  private final Supplier<ProcessInfo> process;
  private volatile boolean pushesSpans;

  /** Whether the final counts have been pushed, though perhaps not the final joules. */
  volatile boolean countsAreOut;

  private interface Exporter {
    void run() throws IOException;
  }

  public Exporters(Options options, LiveFigures figures, Supplier<ProcessInfo> process, Log log) {
    this.process = process;
    this.options = options;
    this.figures = figures;
    this.log = log;
    spans = new ChildSpans(Budget.Share.SPANS.of(options.memoryBytes) / 2);
  }

  public void start(Instances instances) {
    instances.listener = options.prometheus != null || options.otlp != null ? this : null;
    InetSocketAddress address = options.prometheus;
    if (address != null) {
      String failure =
          "metrics are not served on " + address.getHostString() + ":" + address.getPort();
      long heapBytes = Budget.Share.METRICS_PAGE.of(options.memoryBytes);
      start(
          failure,
          new Latch(),
          () -> MetricsPage.serve(address, process.get(), figures, heapBytes));
    }
    String url = options.otlp;
    if (url != null) {
      start("metrics are not pushed", pushed, () -> push(url));
    }
  }

  /** Waits for the final push, until a {@link System#nanoTime} at most. */
  public void await(long deadlineNs) {
    if (options.otlp != null) {
      pushed.await(Math.min(deadlineNs, System.nanoTime() + PUSH_WAIT_NS));
      if (!pushed.isOpen() && !countsAreOut) {
        pushFailed(SLOW);
      }
    }
    if (pushesSpans) {
      spans.wake();
      spansPushed.await(Math.min(deadlineNs, System.nanoTime() + PUSH_WAIT_NS));
      if (!spansPushed.isOpen()) {
        spansFailed(SLOW);
      }
    }
  }

  @Override
  public void finished(RangeInstance instance, @Nullable RootSpan root) {
    figures.exemplars.add(instance, root);
  }

  @Override
  public boolean wantsWork() {
    return options.otlp != null && !spansPushed.isOpen();
  }

  /** The first starts their thread. */
  @Override
  public void finished(RootSpan root, List<SpanWork> work) {
    spans.add(root, work);
    if (!pushesSpans) {
      start("spans are not pushed", spansPushed, this::pushSpans);
      pushesSpans = true;
    }
  }

  /** Only the first time costs a line. */
  void pushFailed(String reason) {
    if (!warned.getAndSet(true)) {
      log.warn("metrics do not reach the OTLP collector: " + reason);
    }
  }

  private void push(String url) throws IOException {
    requireHttp();
    MetricsPush.push(url, process.get(), figures, this);
  }

  private void pushSpans() throws IOException {
    requireHttp();
    String url = requireNonNull(options.otlp);
    if (!url.isEmpty() && !url.endsWith(METRICS_PATH)) {
      throw new IOException(
          "the URL of otlp= does not end in " + METRICS_PATH + ", so theirs is not known");
    }
    SpanPush.push(
        url.isEmpty() ? url : url.substring(0, url.length() - METRICS_PATH.length()) + "/v1/traces",
        process.get(),
        spans,
        figures,
        this::spansFailed);
  }

  private void spansFailed(String reason) {
    if (!warnedOfSpans.getAndSet(true)) {
      log.warn("spans do not reach the OTLP collector: " + reason);
    }
  }

  private static void requireHttp() throws IOException {
    if (ModuleLayer.boot().findModule("java.net.http").isEmpty()) {
      throw new IOException("this runtime lacks the module java.net.http");
    }
  }

  private void start(String failure, Latch done, Exporter exporter) {
    figures.watchAlways();
    OwnThreads.create("gpuagent-metrics", () -> run(failure, done, exporter)).start();
  }

  private void run(String failure, Latch done, Exporter exporter) {
    try {
      exporter.run();
    } catch (IOException e) {
      log.warn(failure + ": " + Text.reason(e));
    } catch (RuntimeException | Error fault) {
      log.warn(failure + ", because " + Faults.describe(fault));
      log.detail(Faults.trace(fault));
    } finally {
      done.open();
    }
  }
}
