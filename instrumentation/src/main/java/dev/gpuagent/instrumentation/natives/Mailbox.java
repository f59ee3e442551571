package dev.gpuagent.instrumentation.natives;

import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.calls.GpuFunction;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.host.NativeMemory;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** The Java side of mailbox.c. Hooks record while one is open, and one thread reads it. */
public final class Mailbox {
  // For claim.
  static final int OWN_THREAD = 1;
  public static final int ALL_APIS = ~OWN_THREAD;

  /** A few hundred threads must each find room for a call. */
  private static final int MIN_BYTES = 64 << 10;

  // Of struct signature, in ints.
  private static final int DETAILS = 5;
  private static final int INPUTS = 9;
  private static final int SIGNATURE = INPUTS + 6 * 4;

  private static volatile @Nullable Mailbox current;

  private Batch filling;
  private Batch reading;
  private boolean hasUnread;
  private int epoch;

  /** Of the message in hand. The reader sets it to 0 by a plain write, which no fault can stop. */
  int offset;

  /** The view keeps the memory from being freed. */
  private record Batch(long address, int bytes, Message view) {
    static Batch of(int bytes) {
      ByteBuffer memory = NativeMemory.buffer(Math.max(bytes, MIN_BYTES));
      return new Batch(
          NativeMemory.addressOf(memory), memory.capacity(), new Message(memory.asLongBuffer()));
    }
  }

  /** Takes two batches of this size. */
  Mailbox(int bytes) {
    filling = Batch.of(bytes);
    reading = Batch.of(bytes);
  }

  void open() {
    current = this;
    epoch = open(filling.address, filling.bytes);
  }

  /** False once it is closed, or if a reader that hung finds that a later recording has begun. */
  boolean isOpen() {
    return equals(current);
  }

  /** Has the hook that reads this signature send the function's calls under that number. */
  void publish(int number, Intercepted hooked, GpuFunction function, long signature) {
    IntBuffer fields = IntBuffer.allocate(SIGNATURE);
    fields.put(new int[] {0, number, hooked.stake(), hooked.claim(), function.mayRepeat() ? 1 : 0});
    fields.put(DETAILS, function.hookDetails()).position(INPUTS);
    function.inputs.forEach(input -> fields.put(input.numbers()));
    Pointer target = new Pointer(signature);
    target.write(0, fields.array(), 0, SIGNATURE);
    // Last, as the hook may be in place already.
    target.setInt(0, epoch);
  }

  /** Takes what has come so far, unless some of the last batch is unread. */
  boolean collect() {
    boolean may = !hasUnread && isOpen();
    if (may) {
      take(reading.address);
    }
    return may;
  }

  /** Takes the last batch. The one before it must have been read. */
  void close() {
    if (isOpen()) {
      take(0);
      current = null;
    }
  }

  /** The message in hand, else the next of those that were taken, or null. */
  @Nullable Message next() {
    if (hasUnread && offset == 0) {
      offset = next(reading.address);
      hasUnread = offset != 0;
    }
    return hasUnread ? reading.view.moveTo(offset) : null;
  }

  private void take(long next) {
    swap(next);
    Batch filled = filling;
    filling = reading;
    reading = filled;
    hasUnread = true;
  }

  public static native void wake();

  /** From now on, the hooks leave out the calling thread's calls of these APIs. */
  public static native void claim(int apis);

  /**
   * They come back in order with the thread's calls, as a message's handle, start, and two halves
   * of its end.
   */
  public static native void postContext(
      long thread, long range, long span, int instance, int kernelClass);

  /** Admits no more calls, and gives the number of those with work that are still under way. */
  static native int shut();

  /** Waits for so long, or until the batch is filling up; if lightly, until it has anything. */
  static native void rest(long nanoseconds, boolean lightly);

  /** Every call with work that began before this time has been sent. */
  static native long sentUntilNs();

  /** How many calls of that stake could not even be counted by stack since the last time. */
  static native long takeDropped(int stake);

  private static native int open(long batch, int bytes);

  private static native void swap(long next);

  private static native int next(long batch);
}
