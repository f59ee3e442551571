package dev.gpuagent.it.frameworks;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.OpenCl;
import dev.gpuagent.it.ranges.Stages;
import dev.gpuagent.it.service.Kernels;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Makes spans with its own SDK. The arguments are the API of its kernels, and "on" or "off" for
 * sampling. Each line of input names one of its methods, and is answered with the ids of its spans.
 */
@SuppressWarnings("try")
public final class WithSdk {
  private final Tracer tracer;
  private final Kernels gpu;
  private final StringBuilder ids = new StringBuilder();
  private Context over;
  private Span left;
  private Scope leftScope;

  private WithSdk(String api, Sampler sampler) {
    tracer =
        SdkTracerProvider.builder()
            .setSampler(sampler)
            .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
            .build()
            .get("test");
    gpu = Kernels.of(api);
  }

  public static void main(String[] arguments) throws Exception {
    WithSdk program =
        new WithSdk(
            arguments[0], arguments[1].equals("on") ? Sampler.alwaysOn() : Sampler.alwaysOff());
    System.out.println("ready");
    for (Scanner input = new Scanner(System.in); input.hasNext(); program.ids.setLength(0)) {
      WithSdk.class.getDeclaredMethod(input.next()).invoke(program);
      System.out.println("ids" + program.ids);
    }
  }

  void renamed() throws InterruptedException {
    Span root = start("GET");
    try (Scope scope = root.makeCurrent()) {
      // @root
      gpu.launch("score", 2);
      within(start("child"), () -> gpu.launch("embed", 3));
      gpu.launch("score", 1);
      gpu.finish();
    }
    // Its work is known long before its name.
    Thread.sleep(1500);
    root.updateName("GET /late/{id}").end();
    gpu.launch("embed", 1);
  }

  void nested() {
    within(
        start("nested"),
        () -> {
          try (GpuRange step = GpuRange.open("step", "first")) {
            within(start("child"), () -> gpu.launch("score", 2));
            gpu.launch("score", 1);
          }
          within(
              tracer.spanBuilder("apart").setNoParent().startSpan(), () -> gpu.launch("embed", 4));
          try (Scope none = Context.root().makeCurrent()) {
            gpu.launch("embed", 8);
          }
          gpu.launch("score", 16);
        });
  }

  void around() {
    try (GpuRange outer = GpuRange.open("outer")) {
      within(
          start("inside"),
          () -> {
            gpu.launch("score", 1);
            Context.root().wrap(() -> gpu.launch("score", 1)).run();
          });
    }
    Span root = start("batched");
    try (GpuRange batch = GpuRange.open("batch", "b1")) {
      within(root, () -> gpu.launch("embed", 2));
    }
  }

  void threads() throws ReflectiveOperationException {
    ExecutorService pool =
        Runtime.version().feature() < 21
            ? Executors.newCachedThreadPool()
            : (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Span root = start("threads");
    Context context = Context.root().with(root);
    Runnable work = () -> gpu.launch("score", 1);
    CompletableFuture.runAsync(context.wrap(work), pool).join();
    try (Scope scope = context.makeCurrent()) {
      CompletableFuture.runAsync(work, GpuRange.wrap(pool)).join();
      CompletableFuture.runAsync(work, GpuRange.wrap(Context.taskWrapping(pool))).join();
      CompletableFuture.runAsync(() -> gpu.launch("embed", 1), pool).join();
    }
    root.end();
    CompletableFuture.runAsync(context.wrap(work), pool).join();
    pool.shutdown();
    over = context;
  }

  void late() {
    over.wrap(() -> gpu.launch("score", 1)).run();
  }

  /** As a consumer does whose message has the ids. */
  void message() {
    SpanContext sender =
        SpanContext.create(
            "0123456789abcdef0123456789abcdee",
            "00000000000000bb",
            TraceFlags.getSampled(),
            TraceState.getDefault());
    try (Scope sent = Span.wrap(sender).makeCurrent()) {
      within(start("consume"), () -> gpu.launch("score", 1));
    }
  }

  /** One trace comes to this process twice. */
  void twice() {
    SpanContext caller =
        SpanContext.createFromRemoteParent(
            "0123456789abcdef0123456789abcdef",
            "00000000000000aa",
            TraceFlags.getSampled(),
            TraceState.getDefault());
    try (Scope remote = Span.wrap(caller).makeCurrent()) {
      Span one = start("one");
      Span other = start("other");
      within(other, () -> gpu.launch("embed", 2));
      within(one, () -> gpu.launch("score", 1));
    }
  }

  /** The second waits for the first one's kernels. */
  void contending() {
    within(start("hog"), () -> gpu.launch("slow", 3));
    within(
        start("victim"),
        () -> {
          // @victim
          gpu.launch("score", 1);
          // @download
          gpu.download(4096);
        });
  }

  void many() {
    within(
        start("many"),
        () -> {
          for (int i = 0; i < 100; i++) {
            within(start("child"), () -> gpu.launch("score", 1));
          }
        });
  }

  void allocating() throws InterruptedException {
    Span root = start("POST");
    try (Scope scope = root.makeCurrent()) {
      gpu.allocate(3 << 20);
    }
    Thread.sleep(700);
    root.updateName("POST /models").end();
  }

  void library() {
    Stages.openDevice();
    Stages.startWorker();
    within(
        start("library"),
        () -> {
          Stages.push("decode");
          within(start("child"), () -> Stages.launch(2));
          Stages.pop();
          // Its own thread launches these.
          Stages.run(3);
          Stages.finish();
        });
    Stages.launch(4);
  }

  void openCl() {
    OpenCl cl = OpenCl.open();
    Object queue = cl.queue(0);
    Object add = cl.kernel("add", cl.buffer(64), 1);
    for (int i = 0; i < 50; i++) {
      Span root = start("GET");
      try (Scope scope = root.makeCurrent()) {
        cl.launch(queue, add, 64);
      }
      root.updateName("GET /sum").end();
    }
    cl.finish(queue);
  }

  /** Long enough for the sensor. */
  void steady() throws InterruptedException {
    for (int i = 0; i < 12; i++) {
      int launches = 100 * (1 + i % 3);
      within(start("hot"), () -> gpu.launch("score", 3 * launches));
      gpu.finish();
      Thread.sleep(70L * (i % 4));
      within(start("cool"), () -> gpu.launch("embed", 600 - launches));
      gpu.finish();
    }
  }

  void greedy() {
    within(start("greedy"), () -> gpu.allocate(1L << 40));
  }

  void idle() {
    within(start("no GPU"), () -> {});
  }

  void begin() {
    left = start("long");
    leftScope = left.makeCurrent();
  }

  void child() {
    within(start("child"), () -> gpu.launch("score", 1));
    gpu.finish();
  }

  void end() {
    leftScope.close();
    left.updateName("longer").end();
  }

  private Span start(String name) {
    Span span = tracer.spanBuilder(name).startSpan();
    SpanContext context = span.getSpanContext();
    ids.append(' ').append(context.getTraceId()).append('-').append(context.getSpanId());
    return span;
  }

  private static void within(Span span, Runnable work) {
    try (Scope scope = span.makeCurrent()) {
      work.run();
    } finally {
      span.end();
    }
  }
}
