package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.NamedField;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.recorder.FlatRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sees through cuDF's pool, by the Java objects that own its buffers and columns. Each has a
 * cleaner, which holds the native handle. These calls are not on the timeline.
 */
enum CudfCall implements Handler {
  /** A constructor takes the first reference, as for the next. */
  COLUMN,
  BUFFER,
  /** At the last close, or on the thread that serves the garbage collector. */
  CLEAN;

  static final String COLUMN_CLASS = "ai/rapids/cudf/ColumnVector";
  static final String BUFFER_CLASS = "ai/rapids/cudf/MemoryBuffer";
  static final String CLEANER_CLASS = "ai/rapids/cudf/MemoryCleaner$Cleaner";

  private static final NamedField REFERENCES = new NamedField("refCount");
  private static final NamedField LENGTH = new NamedField("length");
  private static final NamedField COLUMNS_CLEANER = new NamedField("offHeap");
  private static final NamedField BUFFERS_CLEANER = new NamedField("cleaner");

  /** Other cleaners own a slice, or memory of the host. A column made of buffers has no handle. */
  private static final Map<String, NamedField> HANDLES =
      Map.of(
          "ai.rapids.cudf.ColumnVector$OffHeapState", new NamedField("columnHandle"),
          "ai.rapids.cudf.DeviceMemoryBuffer$DeviceBufferCleaner", new NamedField("address"),
          "ai.rapids.cudf.DeviceMemoryBuffer$RmmDeviceBufferCleaner",
              new NamedField("rmmBufferAddress"));

  static @Nullable Handler of(String className, String method) {
    return switch (className + " " + method) {
      case COLUMN_CLASS + " incRefCountInternal" -> COLUMN;
      case BUFFER_CLASS + " incRefCount" -> BUFFER;
      case CLEANER_CLASS + " clean" -> CLEAN;
      default -> null;
    };
  }

  @Override
  public boolean wantsStack(Invocation call) {
    return this != CLEAN && handleIn(call) != 0;
  }

  @Override
  public @Nullable Exit enter(Invocation call) {
    long handle = handleIn(call);
    Cuda cuda = Cuda.of(call);
    Object owner = requireNonNull(call.arguments().pointer(0));
    if (handle == 0 || !cuda.cudf.hasPool(owner.getClass())) {
      return null;
    }
    FlatRecord record = call.record(this == CLEAN ? CallKind.RELEASE : CallKind.ALLOCATE);
    record.endNs = record.startNs;
    if (this == CLEAN) {
      call.released(cuda.memory.pooled, handle);
    } else {
      cuda.prepare(false);
      long bytes = this == COLUMN ? cuda.cudf.bytesOfColumn(handle) : LENGTH.longIn(owner);
      call.allocated(cuda.memory.pooled, handle, bytes, cuda.useDeviceOf(call), MemoryKind.POOLED);
    }
    return null;
  }

  /** 0 if the call neither makes nor frees anything in the pool. */
  private long handleIn(Invocation call) {
    Object owner = requireNonNull(call.arguments().pointer(0));
    Object cleaner =
        switch (this) {
          case COLUMN -> call.arguments().number(1) != 0 ? COLUMNS_CLEANER.in(owner) : null;
          case BUFFER -> REFERENCES.longIn(owner) == 0 ? BUFFERS_CLEANER.in(owner) : null;
          case CLEAN -> owner;
        };
    NamedField handle = cleaner == null ? null : HANDLES.get(cleaner.getClass().getName());
    return handle == null ? 0 : handle.longIn(requireNonNull(cleaner));
  }
}
