package dev.gpuagent.instrumentation.ranges;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.RootSpan;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the spans and contexts of any copy of OpenTelemetry. It uses only objects that exist, so
 * that none of that library's classes starts sooner than it would.
 */
final class OpenTelemetry {
  private static final String SPAN_KEY = "opentelemetry-trace-span-key";

  /** Only its agent and its instrumentation libraries keep this one. */
  private static final String ROOT_KEY = "opentelemetry-traces-local-root-span";

  private final Members members;

  /** The latest. A process seldom has two. */
  private volatile @Nullable Service service;

  private record Service(int resourceHash, @Nullable String name) {}

  OpenTelemetry(Members members) {
    this.members = members;
  }

  /** The calling thread's context in a storage, or in the storage of a scope. */
  @Nullable Object currentOf(Object owner) throws ReflectiveOperationException {
    Class<?> storage = owner.getClass();
    storage = storage.isEnum() ? storage : storage.getEnclosingClass();
    return ((ThreadLocal<?>) requireNonNull(members.constant(storage, "THREAD_LOCAL_STORAGE")))
        .get();
  }

  /** The context under which a builder has just started a span. */
  @Nullable Object parentOf(Object builder) throws ReflectiveOperationException {
    Object given = members.field(builder, "parent");
    return given != null ? given : members.ofFieldsType(builder, "parent", "current");
  }

  @Nullable Object spanIn(@Nullable Object context) throws ReflectiveOperationException {
    return valueIn(context, SPAN_KEY);
  }

  @Nullable Object rootIn(@Nullable Object context) throws ReflectiveOperationException {
    return valueIn(context, ROOT_KEY);
  }

  /** 0 for no span, and for one of another process. */
  long localIdOf(@Nullable Object span) throws ReflectiveOperationException {
    return span == null ? 0 : idOf(members.get(span, "getSpanContext"));
  }

  boolean isSampled(Object span) throws ReflectiveOperationException {
    return (Boolean) members.get(span, "getSpanContext", "isSampled");
  }

  boolean isRecorded(@Nullable Object span) throws ReflectiveOperationException {
    return span != null && members.find(span, "getParentSpanContext") != null;
  }

  /** Whether it is a local root that knows its own name. */
  boolean isRecordedRoot(@Nullable Object span) throws ReflectiveOperationException {
    Object parent = span == null ? null : members.find(span, "getParentSpanContext");
    return parent != null && idOf(parent) == 0;
  }

  String nameOf(Object recorded) throws ReflectiveOperationException {
    return (String) members.get(recorded, "getName");
  }

  /** A processor may have renamed it as it started. */
  String nameIn(Object builder, Object span) throws ReflectiveOperationException {
    Object name = members.find(span, "getName");
    return String.valueOf(name != null ? name : members.field(builder, "spanName"));
  }

  boolean hasEnded(Object recorded) throws ReflectiveOperationException {
    return (Boolean) members.get(recorded, "hasEnded");
  }

  RootSpan rootOf(Object span) throws ReflectiveOperationException {
    boolean sampled = isSampled(span);
    return new RootSpan(
        (String) members.get(span, "getSpanContext", "getTraceId"),
        localIdOf(span),
        sampled,
        sampled ? serviceOf(span) : null);
  }

  private @Nullable String serviceOf(Object span) throws ReflectiveOperationException {
    Object resource = requireNonNull(members.field(span, "resource"));
    Service known = service;
    if (known == null || known.resourceHash != System.identityHashCode(resource)) {
      Map<String, Object> all = new HashMap<>();
      BiConsumer<Object, Object> note = (key, value) -> all.put(key.toString(), value);
      members.call(members.get(resource, "getAttributes"), "forEach", BiConsumer.class, note);
      known =
          new Service(
              System.identityHashCode(resource), Objects.toString(all.get("service.name"), null));
      service = known;
    }
    return known.name;
  }

  private long idOf(Object spanContext) throws ReflectiveOperationException {
    return (Boolean) members.get(spanContext, "isRemote")
        ? 0
        : Long.parseUnsignedLong((String) members.get(spanContext, "getSpanId"), 16);
  }

  private @Nullable Object valueIn(@Nullable Object context, String key)
      throws ReflectiveOperationException {
    if (context == null || !context.getClass().getName().endsWith(".ArrayBasedContext")) {
      return null;
    }
    Object[] entries = (Object[]) requireNonNull(members.field(context, "entries"));
    for (int i = 0; i < entries.length; i += 2) {
      if (key.equals(String.valueOf(entries[i]))) {
        return entries[i + 1];
      }
    }
    return null;
  }
}
