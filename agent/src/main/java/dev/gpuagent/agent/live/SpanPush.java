package dev.gpuagent.agent.live;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Text;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.internal.OtlpSpanExporterProvider;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends the GPU work of sampled requests over OTLP, as children of the program's own spans. */
final class SpanPush implements SpanProcessor {
  private static final int KERNEL_LENGTH = 1024;
  private static final int KNOWN_KERNELS = 2048;
  private static final int SERVICES = 16;

  private final ProcessInfo process;
  private final Map<@Nullable String, Tracer> tracers = new HashMap<>();
  private final Set<String> kernels = new HashSet<>();
  private final List<SpanData> ended = new ArrayList<>();
  private ShortNames shortNames = new ShortNames(Stream.empty());

  private SpanPush(ProcessInfo process) {
    this.process = process;
  }

  /** Returns once the last are out. Without a URL, the OTEL_* variables name it. */
  static void push(
      String url,
      ProcessInfo process,
      ChildSpans spans,
      LiveFigures figures,
      Consumer<String> failed) {
    try (PushSender sender = new PushSender()) {
      ConfigProperties config = Otlp.configuration("traces", url, sender);
      long delayNs = config.getDuration("otel.bsp.schedule.delay", Duration.ofSeconds(5)).toNanos();
      figures.atCounted = spans::wake;
      SpanPush push = new SpanPush(process);
      SpanExporter exporter = new OtlpSpanExporterProvider().createExporter(config);
      for (boolean last = false; !last; ) {
        last = figures.counted.isOpen();
        for (List<ChildSpans.Request> batch = spans.take();
            !batch.isEmpty();
            batch = spans.take()) {
          // The exporter keeps its own time.
          CompletableResultCode result =
              exporter.export(push.spansOf(batch)).join(1, TimeUnit.DAYS);
          if (!result.isSuccess()) {
            failed.accept(Otlp.reason(result.getFailureThrowable()));
          }
        }
        if (spans.hasLeftOut()) {
          failed.accept("they come faster than it takes them, so some are left out");
        }
        spans.await(figures.counted.isOpen() ? 0 : delayNs);
      }
      exporter.shutdown();
    } catch (ConfigurationException | IllegalArgumentException bad) {
      failed.accept(Text.reason(bad));
    }
  }

  static SpanContext contextOf(RootSpan root, long span) {
    return SpanContext.create(
        root.traceId(), SpanId.fromLong(span), TraceFlags.getSampled(), TraceState.getDefault());
  }

  @Override
  public void onStart(Context parent, ReadWriteSpan span) {}

  @Override
  public boolean isStartRequired() {
    return false;
  }

  @Override
  public void onEnd(ReadableSpan span) {
    ended.add(span.toSpanData());
  }

  @Override
  public boolean isEndRequired() {
    return true;
  }

  private List<SpanData> spansOf(List<ChildSpans.Request> batch) {
    if (kernels.size() > KNOWN_KERNELS) {
      kernels.clear();
    }
    if (kernels.addAll(
        batch.stream().flatMap(each -> each.work().stream()).map(SpanWork::name).toList())) {
      shortNames = new ShortNames(kernels.stream());
    }
    long offsetNs = WallClock.of(0);
    ended.clear();
    for (ChildSpans.Request request : batch) {
      request.work().forEach(work -> add(request.root(), work, offsetNs));
    }
    return List.copyOf(ended);
  }

  private void add(RootSpan root, SpanWork work, long offsetNs) {
    boolean isOne = !work.name().equals(Text.OTHERS);
    SpanBuilder builder =
        tracerOf(root.service())
            .spanBuilder(isOne ? shortNames.of(work.name()) : "other GPU work")
            .setParent(Context.root().with(Span.wrap(contextOf(root, work.span()))))
            .setStartTimestamp(work.startNs() + offsetNs, TimeUnit.NANOSECONDS)
            .setAttribute("gpuagent.operations", work.count())
            .setAttribute("gpuagent.gpu_ns", work.gpuNs());
    if (isOne) {
      builder.setAttribute("gpuagent.kernel", Text.cut(work.name(), KERNEL_LENGTH));
    }
    if (work.bytes() > 0) {
      builder.setAttribute("gpuagent.bytes", work.bytes());
    }
    Device device = work.device();
    if (device != null) {
      builder.setAttribute("hw.name", device.name());
    }
    Frame site = work.site();
    if (site != null) {
      builder.setAttribute("gpuagent.site", site.toString());
      builder.setAttribute("code.function.name", site.function());
    }
    if (site != null && site.file() != null && site.line() > 0) {
      builder.setAttribute("code.file.path", requireNonNull(site.file()));
      builder.setAttribute("code.line.number", site.line());
    }
    builder.startSpan().end(work.endNs() + offsetNs, TimeUnit.NANOSECONDS);
  }

  /** Under the name that the program's own spans have. */
  private Tracer tracerOf(@Nullable String service) {
    if (tracers.size() > SERVICES) {
      tracers.clear();
    }
    return tracers.computeIfAbsent(
        service,
        unused -> {
          Resource own = Otlp.resourceOf(process);
          return SdkTracerProvider.builder()
              .addSpanProcessor(this)
              .setResource(
                  service == null ? own : own.toBuilder().put("service.name", service).build())
              .build()
              .get("gpuagent", process.agentVersion());
        });
  }
}
