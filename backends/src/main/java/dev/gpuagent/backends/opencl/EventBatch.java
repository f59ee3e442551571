package dev.gpuagent.backends.opencl;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** The Java side of cl_events.c: the status and times of many events. For one thread at a time. */
final class EventBatch {
  static final int QUEUED = 0;
  static final int SUBMITTED = 1;
  static final int START = 2;
  static final int END = 3;

  private static final int FUNCTIONS = 3;
  private static final int STATUS = 1;
  private static final int STAMPS = 2;
  private static final int ENTRY_WORDS = 6;

  private final long[] words;
  private final LongBuffer memory;
  private final long address;
  private final boolean inC = InC.LINKED;

  private static final class InC {
    static final boolean LINKED = link();

    private static boolean link() {
      NativeLibrary library = OwnLibrary.get();
      if (library != null) {
        Native.register(InC.class, library);
      }
      return library != null;
    }

    static native int gpuagent_read_events(long batch, int count, int untilUnfinished);

    static native void gpuagent_release_events(long batch, int count);
  }

  EventBatch(int capacity) {
    words = new long[at(capacity)];

    ByteBuffer bytes = NativeMemory.buffer(words.length * Long.BYTES);
    memory = bytes.asLongBuffer();
    address = NativeMemory.addressOf(bytes);
  }

  void set(int index, long event) {
    words[at(index)] = event;
  }

  /**
   * Reads the first events. Returns how many it read: all, or with {@code untilUnfinished}, those
   * before the first that is unfinished.
   */
  int read(int count, boolean untilUnfinished) {
    System.arraycopy(Cl.batchFunctions, 0, words, 0, FUNCTIONS);
    memory.put(0, words, 0, at(count));
    int read =
        inC
            ? InC.gpuagent_read_events(address, count, untilUnfinished ? 1 : 0)
            : readOneByOne(count, untilUnfinished);
    memory.get(0, words, 0, at(read));
    return read;
  }

  /**
   * Releases those of the first events that were over. Forget them before: a second release can
   * crash.
   */
  void release(int count) {
    if (inC) {
      InC.gpuagent_release_events(address, count);
    }
    for (int i = 0; !inC && i < count; i++) {
      if (status(i) <= Cl.COMPLETE) {
        Cl.clReleaseEvent(words[at(i)]);
      }
    }
  }

  /** Positive while the command is unfinished, and negative if it failed. */
  int status(int index) {
    return (int) words[at(index) + STATUS];
  }

  /** Of a command that is complete; 0 where the driver has none. */
  long stamp(int index, int which) {
    return words[at(index) + STAMPS + which];
  }

  /** For a jar without the C library. */
  private int readOneByOne(int count, boolean untilUnfinished) {
    for (int i = 0; i < count; i++) {
      long event = words[at(i)];
      long statusAddress = address + (long) (at(i) + STATUS) * Long.BYTES;
      int result = Cl.clGetEventInfo(event, Cl.EVENT_STATUS, Integer.BYTES, statusAddress, 0L);
      int status = result == Cl.SUCCESS ? (int) memory.get(at(i) + STATUS) : result;
      memory.put(at(i) + STATUS, status);
      for (int which = QUEUED; status == Cl.COMPLETE && which <= END; which++) {
        int word = at(i) + STAMPS + which;
        if (Cl.clGetEventProfilingInfo(
                event,
                Cl.PROFILING_QUEUED + which,
                Long.BYTES,
                address + (long) word * Long.BYTES,
                0)
            != Cl.SUCCESS) {
          memory.put(word, 0);
        }
      }
      if (status > Cl.COMPLETE && untilUnfinished) {
        return i;
      }
    }
    return count;
  }

  private static int at(int index) {
    return FUNCTIONS + index * ENTRY_WORDS;
  }
}
