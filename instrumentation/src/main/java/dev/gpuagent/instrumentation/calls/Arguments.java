package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.trace.model.Dim3;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call's arguments as C sees them, by position. What is set here goes to the native call. */
public abstract class Arguments {
  final @Nullable Object[] values;

  Arguments(@Nullable Object[] values) {
    this.values = values;
  }

  public abstract int count();

  /** A number, a flag or a handle. */
  public abstract long number(int index);

  /** Sets a number or a handle. */
  public abstract void set(int index, long value);

  /** The handle that the call wrote to an output parameter. */
  public abstract long output(int index);

  /** The handle that the call returned; 0 if it failed. */
  public abstract long returned(@Nullable Object result);

  /** Makes a null parameter a place for the call to put its OpenCL event. */
  public abstract void supplyEvent(int index);

  /** Makes a null parameter a place for the call to put its status. */
  public abstract void supplyStatus(int index);

  /** A word of what a pointer points to. */
  public abstract long read(Object pointer, int word);

  public abstract void write(Object pointer, int word, long value);

  /** Replaces the list of OpenCL queue properties. It has no closing 0. */
  public abstract void setProperties(int index, List<Long> properties);

  public abstract @Nullable String text(int index);

  /** An array of strings. */
  public abstract List<String> texts(int index, long count);

  /** The position of the OpenCL queue where it varies, or -1. */
  public int queueIndex() {
    return -1;
  }

  /** Frees what was supplied, after the call. */
  void release() {}

  /** The parameter as the binding has it; null for a null pointer. */
  public @Nullable Object pointer(int index) {
    return values[index] instanceof Long address && address == 0 ? null : values[index];
  }

  public void clear(int index) {
    values[index] = values[index] instanceof Long ? (Object) 0L : null;
  }

  public int status(int index) {
    return values[index] instanceof int[] status && status.length > 0 ? status[0] : 0;
  }

  /** Up to three sizes; the rest are 1. */
  public @Nullable Dim3 sizes(int index, long dimensions) {
    Object sizes = pointer(index);
    return sizes == null
        ? null
        : new Dim3(
            read(sizes, 0),
            dimensions > 1 ? read(sizes, 1) : 1,
            dimensions > 2 ? read(sizes, 2) : 1);
  }

  /** A hash of code that is given as text or bytes; 0 if it cannot be seen. */
  public long contentHash(int index) {
    if (values[index] instanceof byte[] bytes) {
      return Arrays.hashCode(bytes);
    }
    String text = text(index);
    // A binary read as text ends at its first zero, and then all binaries look alike.
    return text == null
            || text.isEmpty()
            || text.chars().limit(8).anyMatch(c -> c < '\t' || c == 0x7F)
        ? 0
        : text.hashCode();
  }
}
