package dev.gpuagent.agent.live;

import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.recorder.Latch;
import io.opentelemetry.exporter.prometheus.PrometheusMetricReader;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.exporter.common.PrometheusScrapeHandler;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Serves /metrics while a recording runs, and until its final figures have been scraped. */
final class MetricsPage {
  private static final long LAST_SCRAPE_WAIT_NS = 60_000_000_000L;
  private static final long CLOSING_NS = 20_000_000_000L;

  /** The page of the recording before, which may still have the port. */
  private static final AtomicReference<@Nullable MetricsPage> LATEST = new AtomicReference<>();

  private final LiveFigures figures;
  private final Latch needless = new Latch();
  private final Latch closed = new Latch();
  private boolean scraped;
  private long lastRecordingNs = System.nanoTime();

  private MetricsPage(LiveFigures figures) {
    this.figures = figures;
  }

  /** Returns after the recording's end, once its final figures have been scraped. */
  static void serve(
      InetSocketAddress wanted, ProcessInfo process, LiveFigures figures, long heapBytes)
      throws IOException {
    MetricsPage page = new MetricsPage(figures);
    MetricsPage before = LATEST.getAndSet(page);
    if (before != null) {
      before.needless.open();
      before.closed.await(System.nanoTime() + CLOSING_NS);
    }
    try {
      page.serve(
          new InetSocketAddress(wanted.getHostString(), wanted.getPort()), process, heapBytes);
    } finally {
      page.closed.open();
      LATEST.compareAndSet(page, null);
    }
  }

  private void serve(InetSocketAddress address, ProcessInfo process, long heapBytes)
      throws IOException {
    PrometheusMetricReader reader =
        PrometheusMetricReader.builder()
            .setOtelScopeLabelsEnabled(false)
            .setTargetInfoMetricEnabled(false)
            .build();
    PrometheusRegistry registry = new PrometheusRegistry();
    registry.register(reader);
    PrometheusScrapeHandler handler =
        new PrometheusScrapeHandler(PrometheusProperties.builder().build(), registry);
    SdkMeterProvider provider = Metrics.offer(reader, process, figures);
    try (provider) {
      ScrapeServer.serve(address, heapBytes, request -> answer(request, handler), this::isWanted);
    }
  }

  private ScrapeServer.Response answer(String request, PrometheusScrapeHandler handler)
      throws IOException {
    boolean last = figures.ended.isOpen();
    Scrape scrape = new Scrape(request);
    ByteBuffer bytes = ByteBuffer.wrap(scrape.answer(handler));
    scraped |= scrape.isServed();
    return new ScrapeServer.Response(bytes, last && scrape.isServed() ? needless::open : () -> {});
  }

  private boolean isWanted() {
    if (!figures.ended.isOpen()) {
      lastRecordingNs = System.nanoTime();
      return true;
    }
    return scraped
        && !needless.isOpen()
        && System.nanoTime() - lastRecordingNs < LAST_SCRAPE_WAIT_NS;
  }
}
