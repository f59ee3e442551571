package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.natives.Message;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call's arguments as C sees them, by position. What is set here goes to the native call. */
public abstract class Arguments {
  private static final int MAX_CHANGES = 8;

  // As the bridge fills them.
  private final @Nullable Object[] slots;
  private final long[] numbers;

  // What was replaced, for when the handler fails halfway.
  private final int[] changedPlaces = new int[MAX_CHANGES];
  private final long[] formerNumbers = new long[MAX_CHANGES];
  private final @Nullable Object[] formerObjects = new Object[MAX_CHANGES];
  private int changes;

  Arguments(@Nullable Object[] slots, long[] numbers) {
    this.slots = slots;
    this.numbers = numbers;
  }

  public int count() {
    return Long.SIZE - 1 - Long.numberOfLeadingZeros(numbers[0]);
  }

  /** What the native door told of the call; null for one of the Java door's. */
  public @Nullable Message message() {
    return null;
  }

  /** A number, a flag or a handle. */
  public long number(int index) {
    return isNumber(index) ? numbers[index + 1] : returned(object(index));
  }

  /** Sets a number or a handle. */
  public void set(int index, long value) {
    remember(index);
    numbers[index + 1] = value;
  }

  /** The handle that the call wrote to an output parameter. */
  public abstract long output(int index);

  /** The handle that the call returned; 0 if it failed. */
  public abstract long returned(@Nullable Object result);

  /**
   * Makes a null parameter a place for the call to put its OpenCL event. It may be used again if
   * the binding is sure not to keep it.
   */
  public abstract void supplyEvent(int index, boolean reusable);

  /** Makes a null parameter a place for the call to put its status. */
  public abstract void supplyStatus(int index);

  /** Whether a count of OpenCL events fits the list that follows it. */
  public boolean isWaitList(int countIndex) {
    long count = number(countIndex);
    return count >= 0
        && (count == 0) == isNull(countIndex + 1)
        && !(object(countIndex + 1) instanceof Object[] events && events.length < count);
  }

  /** Makes the call wait for one more event. */
  public abstract void extendWaitList(int countIndex, long event);

  /** The address of the C function, where the binding tells it; else 0. */
  public long function() {
    return 0;
  }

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

  /** Lets go of the program's objects and of what was supplied, after the call. */
  void release() {
    for (int place = Long.SIZE - 1 - Long.numberOfLeadingZeros(numbers[0]); place > 0; place--) {
      slots[place] = null;
    }
    for (; changes > 0; changes--) {
      formerObjects[changes - 1] = null;
    }
  }

  void begin() {
    changes = 0;
  }

  void undo() {
    for (; changes > 0; changes--) {
      numbers[changedPlaces[changes - 1]] = formerNumbers[changes - 1];
      slots[changedPlaces[changes - 1]] = formerObjects[changes - 1];
    }
  }

  private void remember(int index) {
    changedPlaces[changes] = index + 1;
    formerNumbers[changes] = numbers[index + 1];
    formerObjects[changes++] = slots[index + 1];
  }

  public boolean isNull(int index) {
    return isNumber(index) ? number(index) == 0 : object(index) == null;
  }

  /** The parameter as the binding has it; null for a null pointer. */
  public @Nullable Object pointer(int index) {
    return isNumber(index) && !isNull(index) ? (Object) number(index) : object(index);
  }

  /** A word of what a parameter points to, which must not be null. */
  public long word(int index, int word) {
    return read(requireNonNull(object(index)), word);
  }

  public void clear(int index) {
    setObject(index, null);
    numbers[index + 1] = 0;
  }

  public int status(int index) {
    return object(index) instanceof int[] status && status.length > 0 ? status[0] : 0;
  }

  final boolean isNumber(int index) {
    return (numbers[0] >> index & 1) != 0;
  }

  /** Null for a number. */
  final @Nullable Object object(int index) {
    return slots[index + 1];
  }

  final void setObject(int index, @Nullable Object value) {
    remember(index);
    slots[index + 1] = value;
  }

  /** A hash of code that is given as text or bytes; 0 if it cannot be seen. */
  public long contentHash(int index) {
    if (object(index) instanceof byte[] bytes) {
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
