package dev.gpuagent.agent.live;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/**
 * Runs the exporters that the options ask for, each on a thread of its own. OpenTelemetry loads
 * there, and whatever goes wrong costs one line.
 */
public final class Exporters {
  private static final long PUSH_WAIT_NS = 10_000_000_000L;

  private final Options options;
  private final LiveFigures figures;
  private final Log log;
  private final PushOutcome outcome;
  private final Latch pushed = new Latch();

  private interface Exporter {
    void run() throws IOException;
  }

  public Exporters(Options options, LiveFigures figures, Log log) {
    this.options = options;
    this.figures = figures;
    this.log = log;
    outcome = new PushOutcome(log);
  }

  public void start(Supplier<ProcessInfo> process) {
    InetSocketAddress address = options.prometheus;
    if (address != null) {
      start(
          "metrics are not served on " + address.getHostString() + ":" + address.getPort(),
          () -> MetricsPage.serve(address, process.get(), figures),
          new Latch());
    }
    String url = options.otlp;
    if (url != null) {
      start(
          "metrics are not pushed",
          () -> {
            requireModule("java.net.http");
            MetricsPush.push(url, process.get(), figures, outcome);
          },
          pushed);
    }
  }

  /** Waits for the final push, until a {@link System#nanoTime} at most. */
  public void await(long deadlineNs) {
    if (options.otlp != null) {
      pushed.await(Math.min(deadlineNs, System.nanoTime() + PUSH_WAIT_NS));
      if (!pushed.isOpen()) {
        outcome.timeIsUp();
      }
    }
  }

  private static void requireModule(String module) throws IOException {
    if (ModuleLayer.boot().findModule(module).isEmpty()) {
      throw new IOException("this runtime lacks the module " + module);
    }
  }

  private void start(String failure, Exporter exporter, Latch done) {
    figures.watchAlways();
    Runnable task =
        () -> {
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
        };
    OwnThreads.create("gpuagent-metrics", task).start();
  }
}
