package dev.gpuagent.it.frameworks;

import com.sun.management.ThreadMXBean;
import dev.gpuagent.it.bench.Launches;
import dev.gpuagent.it.programs.binding.Jocl;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/**
 * Makes bursts of launches, every other one in a request of its own, and then requests without
 * work. It prints the median time and garbage of a launch of each sort, and the mean of such a
 * request.
 */
@SuppressWarnings("try")
public final class LaunchesInSpans {
  private static final int PAIRS = (int) (Launches.ALL / Launches.BURST / 2);
  private static final int EMPTY_REQUESTS = 1_000_000;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final double[] nanoseconds = new double[PAIRS];
  private final double[] bytes = new double[PAIRS];

  public static void main(String[] arguments) {
    Tracer tracer =
        SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
            .build()
            .get("benchmark");
    Launches.Lane lane = Launches.openCl(new Jocl());
    LaunchesInSpans inside = new LaunchesInSpans();
    LaunchesInSpans outside = new LaunchesInSpans();
    for (int pair = 0; pair < 2 * PAIRS; pair++) {
      boolean isRequest = pair % 2 == 0;
      Span span = isRequest ? tracer.spanBuilder("request").startSpan() : Span.getInvalid();
      try (Scope scope = span.makeCurrent()) {
        (isRequest ? inside : outside).time(lane, pair / 2);
      }
      span.end();
    }
    inside.print("inside");
    outside.print("outside");
    long startNs = System.nanoTime();
    for (int i = 0; i < (arguments.length > 0 ? EMPTY_REQUESTS : 0); i++) {
      Span span = tracer.spanBuilder("empty").startSpan();
      span.makeCurrent().close();
      span.end();
    }
    System.out.println("request_ns " + (double) (System.nanoTime() - startNs) / EMPTY_REQUESTS);
  }

  private void time(Launches.Lane lane, int index) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    long startNs = System.nanoTime();
    lane.burst();
    nanoseconds[index] = (double) (System.nanoTime() - startNs) / Launches.BURST;
    bytes[index] = (double) (THREADS.getCurrentThreadAllocatedBytes() - before) / Launches.BURST;
  }

  private void print(String sort) {
    Arrays.sort(nanoseconds);
    Arrays.sort(bytes);
    System.out.println(sort + "_ns " + nanoseconds[PAIRS / 2]);
    System.out.println(sort + "_bytes " + bytes[PAIRS / 2]);
  }
}
