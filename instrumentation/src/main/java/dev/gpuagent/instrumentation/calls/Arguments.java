package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments as C sees them, by position. What is set here goes to the native call.
 *
 * <p>A pointer is an address, a Java array or one of the binding's {@link BindingObjects}. Where a
 * method takes a class's name, that is the class of such an object.
 */
public final class Arguments {
  private static final int MAX_CHANGES = 8;
  private static final int SUPPLIED_WORDS = 32;
  private static final long[] ZERO = {0};

  // As the bridge fills them.
  private final @Nullable Object[] slots;
  private final long[] numbers;
  private boolean byAddress;

  // What was replaced, for when the handler fails halfway.
  private final int[] changedPlaces = new int[MAX_CHANGES];
  private final long[] formerNumbers = new long[MAX_CHANGES];
  private final @Nullable Object[] formerObjects = new Object[MAX_CHANGES];
  private int changes;

  /** Native memory for what this call is supplied with; 0 until it is needed. */
  private long supplied;

  private int suppliedWords;
  private int capacityWords;

  /** Weak, so that it does not keep the binding's class loader alive. */
  private WeakReference<@Nullable Object> spareHandle = new WeakReference<>(null);

  Arguments(@Nullable Object[] slots, long[] numbers) {
    this.slots = slots;
    this.numbers = numbers;
  }

  public int count() {
    return places() - (byAddress ? 1 : 0);
  }

  /** The address of the C function, where the binding tells it; else 0. */
  public long function() {
    return byAddress ? number(count()) : 0;
  }

  /** A number, a flag or a handle. */
  public long number(int index) {
    return isNumber(index) ? numbers[index + 1] : handleOf(object(index));
  }

  public boolean isNull(int index) {
    return isNumber(index) ? number(index) == 0 : object(index) == null;
  }

  /** The parameter as the binding has it; null for a null pointer. */
  public @Nullable Object pointer(int index) {
    return isNumber(index) && !isNull(index) ? (Object) number(index) : object(index);
  }

  /** The handle that the call wrote to an output parameter. */
  public long output(int index) {
    return byAddress && !isNull(index) ? word(index, 0) : number(index);
  }

  /** The handle in an argument or a result; 0 for what was thrown. */
  public long handleOf(@Nullable Object value) {
    if (value instanceof Number number) {
      return number.longValue();
    }
    return byAddress || value instanceof Throwable ? 0 : BindingObjects.handleOf(value);
  }

  public int status(int index) {
    if (isNumber(index)) {
      return isNull(index) ? 0 : NativeMemory.getInt(number(index));
    }
    return object(index) instanceof int[] status && status.length > 0 ? status[0] : 0;
  }

  /** What a pointer points to; 0 if that is in a Java array, or cannot be told. */
  long address(int index) {
    Object pointer = object(index);
    if (isNumber(index) || pointer == null) {
      return number(index);
    }
    return byAddress || pointer.getClass().isArray() ? 0 : BindingObjects.addressOf(pointer);
  }

  /** The array of primitives that a pointer points into, if it does. */
  @Nullable Object array(int index) {
    Object pointer = object(index);
    if (pointer != null && pointer.getClass().isArray()) {
      return pointer instanceof Object[] ? null : pointer;
    }
    return pointer == null || byAddress ? null : BindingObjects.arrayOf(pointer);
  }

  /** In bytes. */
  long offsetInArray(int index) {
    Object pointer = requireNonNull(object(index));
    return pointer.getClass().isArray() ? 0 : BindingObjects.byteOffset(pointer);
  }

  /** A word of what a pointer points to. */
  public long read(Object pointer, int word) {
    if (pointer instanceof Long address) {
      return NativeMemory.getLong(address + (long) Long.BYTES * word);
    } else if (pointer instanceof long[] words) {
      return word < words.length ? words[word] : 0;
    } else if (pointer instanceof int[] halves) {
      return halves[2 * word];
    } else if (pointer instanceof Object[] handles) {
      return word < handles.length ? handleOf(handles[word]) : 0;
    }
    return byAddress ? 0 : BindingObjects.read(pointer, word);
  }

  public void write(Object pointer, int word, long value) {
    if (pointer instanceof Long address) {
      NativeMemory.putLong(address + (long) Long.BYTES * word, value);
    } else if (pointer instanceof long[] words) {
      words[word] = value;
    } else if (pointer instanceof int[] halves) {
      halves[2 * word] = (int) value;
    } else if (!byAddress) {
      BindingObjects.write(pointer, word, value);
    }
  }

  public @Nullable String text(int index) {
    if (byAddress && isNumber(index) && !isNull(index)) {
      return NativeLibraries.text(number(index));
    }
    return object(index) instanceof String text ? text : null;
  }

  /** An array of strings. */
  public List<String> texts(int index, long count) {
    if (byAddress && !isNull(index)) {
      return IntStream.range(0, (int) count)
          .mapToObj(i -> NativeLibraries.text(word(index, i)))
          .toList();
    }
    return object(index) instanceof String[] texts ? Arrays.asList(texts) : List.of();
  }

  /** A hash of code that is given as text or bytes; 0 if it cannot be seen. */
  public long contentHash(int index) {
    String text = text(index);
    if (text == null) {
      return object(index) instanceof byte[] bytes
          ? Arrays.hashCode(bytes)
          : BindingObjects.contentHash(object(index));
    }
    // A binary read as text ends at its first zero, and then all binaries look alike.
    return text.chars().limit(8).anyMatch(c -> c < '\t' || c == 0x7F) ? 0 : text.hashCode();
  }

  /** Whether a count fits the list of handles that follows it. */
  public boolean isCountedList(int countIndex) {
    long count = number(countIndex);
    return count >= 0
        && (count == 0) == isNull(countIndex + 1)
        && !(object(countIndex + 1) instanceof Object[] handles && handles.length < count);
  }

  /** The position of the last object of that class, or -1. */
  public int lastIndexOf(String className) {
    for (int i = count() - 1; i >= 0; i--) {
      Object value = object(i);
      if (value != null && value.getClass().getName().equals(className)) {
        return i;
      }
    }
    return -1;
  }

  public void set(int index, long number) {
    remember(index);
    numbers[index + 1] = number;
  }

  public void setHandle(int index, long handle, String className) {
    if (isNumber(index)) {
      set(index, handle);
    } else {
      setObject(index, BindingObjects.newHandle(className, requireNonNull(object(index)), handle));
    }
  }

  /** Makes a parameter point to these. */
  public void setWords(int index, long[] words, String className) {
    if (isNumber(index)) {
      set(index, supply(words));
    } else {
      setObject(index, byAddress ? words : BindingObjects.newPointer(className, first(), words));
    }
  }

  public void clear(int index) {
    setObject(index, null);
    numbers[index + 1] = 0;
  }

  /** Adds a handle to the list that follows a count. */
  public void append(int countIndex, long handle, String className) {
    int count = (int) number(countIndex);
    if (byAddress) {
      long[] handles = new long[count + 1];
      Arrays.setAll(handles, i -> i < count ? word(countIndex + 1, i) : handle);
      set(countIndex + 1, supply(handles));
    } else {
      Object added = BindingObjects.newHandle(className, first(), handle);
      Object[] handles =
          object(countIndex + 1) instanceof Object[] given
              ? Arrays.copyOf(given, count + 1)
              : (Object[]) Array.newInstance(added.getClass(), 1);
      handles[count] = added;
      setObject(countIndex + 1, handles);
    }
    set(countIndex, count + 1L);
  }

  /**
   * Makes a null parameter a place for the call to put a handle. It may be used again if the
   * binding is sure not to keep it.
   */
  public void supplyHandle(int index, String className, boolean reusable) {
    if (byAddress) {
      set(index, supply(ZERO));
      return;
    }
    Object place = reusable ? spareHandle.get() : null;
    if (place == null || place.getClass().getClassLoader() != first().getClass().getClassLoader()) {
      place = BindingObjects.newHandle(className, first(), 0);
      spareHandle = reusable ? new WeakReference<>(place) : spareHandle;
    }
    setObject(index, place);
  }

  /** Makes a null parameter a place for the call to put its status. */
  public void supplyStatus(int index) {
    if (isNull(index) && isNumber(index)) {
      set(index, supply(ZERO));
    } else if (isNull(index)) {
      setObject(index, new int[1]);
    }
  }

  /** A word of what a parameter points to, which must not be null. */
  long word(int index, int word) {
    return isNumber(index)
        ? NativeMemory.getLong(number(index) + (long) Long.BYTES * word)
        : read(requireNonNull(object(index)), word);
  }

  void begin(boolean usesAddresses) {
    byAddress = usesAddresses;
    changes = 0;
  }

  void undo() {
    for (; changes > 0; changes--) {
      numbers[changedPlaces[changes - 1]] = formerNumbers[changes - 1];
      slots[changedPlaces[changes - 1]] = formerObjects[changes - 1];
    }
    suppliedWords = 0;
  }

  /** Lets go of the program's objects and of what was supplied, after the call. */
  void release() {
    for (int place = places(); place > 0; place--) {
      slots[place] = null;
    }
    for (; changes > 0; changes--) {
      formerObjects[changes - 1] = null;
    }
    long address = supplied;
    supplied = 0;
    if (address != 0) {
      NativeMemory.free(address);
    }
  }

  private int places() {
    return Long.SIZE - 1 - Long.numberOfLeadingZeros(numbers[0]);
  }

  private boolean isNumber(int index) {
    return (numbers[0] >> index & 1) != 0;
  }

  /** Null for a number. */
  private @Nullable Object object(int index) {
    return slots[index + 1];
  }

  private Object first() {
    return requireNonNull(object(0));
  }

  private void setObject(int index, @Nullable Object value) {
    remember(index);
    slots[index + 1] = value;
  }

  private void remember(int index) {
    changedPlaces[changes] = index + 1;
    formerNumbers[changes] = numbers[index + 1];
    formerObjects[changes++] = slots[index + 1];
  }

  /** Only the first of a call may be long. */
  private long supply(long[] words) {
    if (supplied == 0) {
      capacityWords = words.length + SUPPLIED_WORDS;
      supplied = NativeMemory.allocate(capacityWords * Long.BYTES);
    }
    Objects.checkFromIndexSize(suppliedWords, words.length, capacityWords);
    long address = supplied + (long) Long.BYTES * suppliedWords;
    for (int i = 0; i < words.length; i++) {
      NativeMemory.putLong(address + (long) Long.BYTES * i, words[i]);
    }
    suppliedWords += words.length;
    return address;
  }
}
