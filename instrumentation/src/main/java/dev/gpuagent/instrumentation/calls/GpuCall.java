package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.Task;
import dev.gpuagent.recorder.Allocations;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Symbols;
import org.jspecify.annotations.Nullable;

/** One call of a {@link GpuFunction}, whichever interception has seen it. */
public abstract class GpuCall {
  public final FlatRecord record = new FlatRecord();

  /** For the function: what it has read before the call, and needs after it. */
  public long handle;

  public abstract Session session();

  /** False for a null pointer. */
  public abstract boolean has(Input input);

  /** 0 if it is not there. */
  public abstract long read(Input input, int word);

  public abstract byte[] bytes(Input input);

  /** Stands for its {@link #bytes}, and is cheaper. It may be the handle that they come from. */
  public abstract long keyOf(Input input);

  public final long read(Input input) {
    return read(input, 0);
  }

  /** The class whose kernel the thread is running or has run last, where a framework tells. */
  public @Nullable String kernelClass() {
    return null;
  }

  public final int nameId(String name) {
    return session().recorder.symbols.names.idOf(name);
  }

  public final void launches(Kernel kernel) {
    record.kernel = session().recorder.symbols.kernels.idOf(kernel);
  }

  /** Notes how the call failed, unless that is null or it has failed already. */
  public final void fail(@Nullable String error) {
    if (error != null && record.error == 0) {
      record.error = nameId(error);
    }
  }

  /** Notes that it has allocated so much under a handle. Without a device, that does not count. */
  public final void allocated(
      Allocations table, long made, long bytes, @Nullable Device device, MemoryKind kind) {
    if (made != 0 && bytes != 0) {
      record.note = made;
      record.bytes = bytes;
      if (device != null) {
        table.allocated(record, device, kind);
      }
    }
  }

  /** Notes that it has let go of a handle, and what that freed. */
  public final void released(Allocations table, long released) {
    long parent = table.parentOf(released);
    long bytes = table.released(released, record);
    if (bytes != 0) {
      record.note = parent == 0 ? released : parent;
      record.bytes += bytes;
    }
  }

  /** Posts a call that has no device work to wait for. */
  public final void post() {
    session().recorder.post(record);
  }

  protected final void startRecord(Intercepted function, CallKind kind, int path) {
    record.clear();
    record.path = path;
    record.api = function.api();
    record.call = nameId(function.name());
    record.callKind = kind;

    record.kind = kind.operation();
  }

  protected final void noteCaller(
      long thread,
      String name,
      @Nullable String range,
      int instance,
      long span,
      @Nullable Task task) {
    Symbols symbols = session().recorder.symbols;
    record.thread = thread;
    record.threadName = symbols.labels.idOf(name);
    record.range = symbols.ranges.idOf(range);
    record.instance = instance;
    record.span = span;
    record.application = task == null ? 0 : nameId(task.application());
    record.stage = task == null ? 0 : task.stage();
    record.task = task == null ? 0 : task.id();
  }
}
