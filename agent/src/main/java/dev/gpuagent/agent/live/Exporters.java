package dev.gpuagent.agent.live;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Runs the exporters that the options ask for, each on a thread of its own. OpenTelemetry loads
 * there, and whatever goes wrong costs one line.
 */
public final class Exporters {
  static final String SLOW = "it does not answer in time";
  private static final long PUSH_WAIT_NS = 10_000_000_000L;

  private final Options options;
  private final LiveFigures figures;
  private final Log log;
  private final Latch pushed = new Latch();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Whether the final counts have been pushed, though perhaps not the final joules. */
  volatile boolean countsAreOut;

  private interface Exporter {
    void run() throws IOException;
  }

  public Exporters(Options options, LiveFigures figures, Log log) {
    this.options = options;
    this.figures = figures;
    this.log = log;
  }

  public void start(Supplier<ProcessInfo> process) {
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
      start("metrics are not pushed", pushed, () -> push(url, process.get()));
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
  }

  /** Only the first time costs a line. */
  void pushFailed(String reason) {
    if (!warned.getAndSet(true)) {
      log.warn("metrics do not reach the OTLP collector: " + reason);
    }
  }

  private void push(String url, ProcessInfo process) throws IOException {
    if (ModuleLayer.boot().findModule("java.net.http").isEmpty()) {
      throw new IOException("this runtime lacks the module java.net.http");
    }
    MetricsPush.push(url, process, figures, this);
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
