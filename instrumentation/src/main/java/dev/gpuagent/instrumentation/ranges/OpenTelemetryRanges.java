package dev.gpuagent.instrumentation.ranges;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Handler;
import java.lang.instrument.Instrumentation;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes each request that OpenTelemetry traces a range, with its agent or the program's SDK. */
public final class OpenTelemetryRanges implements RangeSource {
  /** As one constant, the build would rename it along with the agent's own copy. */
  private static final String PACKAGE = String.join("/", "io", "opentelemetry", "");

  /** Its agent has the API under this prefix, and the SDK under none. */
  private static final String SHADED = PACKAGE + "javaagent/shaded/";

  private static final Set<String> CLASSES =
      Set.of(
          PACKAGE + "context/ThreadLocalContextStorage",
          PACKAGE + "context/ThreadLocalContextStorage$ScopeImpl",
          PACKAGE + "api/trace/PropagatedSpan",
          PACKAGE + "sdk/trace/SdkSpanBuilder",
          PACKAGE + "sdk/trace/SdkSpan",
          PACKAGE + "sdk/trace/RecordEventsReadableSpan");

  private final Instrumentation instrumentation;
  private @Nullable OpenTelemetry library;

  public OpenTelemetryRanges(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  @Override
  public boolean concerns(String className, byte @Nullable [] file) {
    return className.startsWith(PACKAGE)
        && CLASSES.contains(
            className.substring(className.startsWith(SHADED) ? SHADED.length() : 0));
  }

  @Override
  public boolean mayBeAnAgent() {
    return true;
  }

  @Override
  public synchronized @Nullable Handler handlerOf(String className, Rewriter.Method method) {
    library = library == null ? new OpenTelemetry(new Members(instrumentation)) : library;
    return method.isStatic() ? null : SpanCall.of(method.name(), library);
  }
}
