package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of LWJGL: numbers and addresses, and in some overloads Java arrays. */
final class AddressArguments extends Arguments {
  private static final int SUPPLIED_WORDS = 32;
  private static final long[] ZERO = {0};

  /** Native memory for what this call is supplied with; 0 until it is needed. */
  private long supplied;

  private int suppliedWords;
  private int capacityWords;

  AddressArguments(@Nullable Object[] slots, long[] numbers) {
    super(slots, numbers);
  }

  @Override
  public int count() {
    return super.count() - 1;
  }

  @Override
  public long word(int index, int word) {
    return isNumber(index)
        ? NativeMemory.getLong(number(index) + (long) Long.BYTES * word)
        : super.word(index, word);
  }

  @Override
  public long output(int index) {
    return isNull(index) ? 0 : word(index, 0);
  }

  @Override
  public long returned(@Nullable Object result) {
    return result instanceof Number number ? number.longValue() : 0;
  }

  @Override
  public void supplyEvent(int index, boolean reusable) {
    set(index, supply(ZERO));
  }

  @Override
  public void extendWaitList(int countIndex, long event) {
    long[] events = new long[(int) number(countIndex) + 1];
    for (int i = 0; i < events.length - 1; i++) {
      events[i] = word(countIndex + 1, i);
    }
    events[events.length - 1] = event;
    set(countIndex + 1, supply(events));
    set(countIndex, events.length);
  }

  @Override
  public long function() {
    return number(count());
  }

  @Override
  void undo() {
    super.undo();
    suppliedWords = 0;
  }

  @Override
  public void supplyStatus(int index) {
    if (isNull(index) && isNumber(index)) {
      set(index, supply(ZERO));
    } else if (isNull(index)) {
      setObject(index, new int[1]);
    }
  }

  @Override
  public int status(int index) {
    return pointer(index) instanceof Long address
        ? NativeMemory.getInt(address)
        : super.status(index);
  }

  @Override
  public long read(Object pointer, int word) {
    if (pointer instanceof Long address) {
      return NativeMemory.getLong(address + (long) Long.BYTES * word);
    }
    return pointer instanceof long[] words
        ? words[word]
        : pointer instanceof int[] halves ? halves[2 * word] : 0;
  }

  @Override
  public void write(Object pointer, int word, long value) {
    if (pointer instanceof Long address) {
      NativeMemory.putLong(address + (long) Long.BYTES * word, value);
    } else if (pointer instanceof long[] words) {
      words[word] = value;
    } else if (pointer instanceof int[] halves) {
      halves[2 * word] = (int) value;
    }
  }

  @Override
  public void setProperties(int index, List<Long> properties) {
    long[] words =
        Arrays.copyOf(
            properties.stream().mapToLong(Long::longValue).toArray(), properties.size() + 1);
    if (isNumber(index)) {
      set(index, supply(words));
    } else {
      setObject(index, words);
    }
  }

  @Override
  public @Nullable String text(int index) {
    return pointer(index) instanceof Long address ? NativeLibraries.text(address) : null;
  }

  @Override
  public List<String> texts(int index, long count) {
    Object array = pointer(index);
    return array == null
        ? List.of()
        : IntStream.range(0, (int) count)
            .mapToObj(i -> NativeLibraries.text(read(array, i)))
            .toList();
  }

  @Override
  void release() {
    super.release();
    long address = supplied;
    supplied = 0;
    suppliedWords = 0;
    if (address != 0) {
      NativeMemory.free(address);
    }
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
