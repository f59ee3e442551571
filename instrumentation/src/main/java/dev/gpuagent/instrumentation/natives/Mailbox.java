package dev.gpuagent.instrumentation.natives;

import dev.gpuagent.instrumentation.host.NativeMemory;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The Java side of mailbox.c. Hooks record while one is open, and one thread reads it. */
public final class Mailbox {
  // For claim.
  public static final int OWN_THREAD = 4;
  public static final int ALL_APIS = ~OWN_THREAD;

  /** The deepest stack must fit into a part of it. */
  private static final int MIN_BYTES = 128 << 10;

  private static volatile @Nullable Mailbox current;

  private final ByteBuffer[] buffers = new ByteBuffer[2];
  private final LongBuffer[] views = new LongBuffer[2];
  private final Message message = new Message();
  private int filling;
  private int at;
  private int end;

  /** Takes two buffers of this size. */
  public Mailbox(int bytes) {
    Arrays.setAll(buffers, i -> NativeMemory.buffer(Math.max(bytes, MIN_BYTES)));
    Arrays.setAll(views, i -> buffers[i].asLongBuffer());
  }

  public void open() {
    current = this;
    open(NativeMemory.addressOf(buffers[filling]), buffers[filling].capacity());
  }

  /** False once it is closed, or if a reader that hung finds that a later recording has begun. */
  public boolean isOpen() {
    return equals(current);
  }

  /** Takes what has come so far, unless some of the last lot is unread. */
  public boolean collect() {
    if (at < end || !isOpen()) {
      return false;
    }
    take(NativeMemory.addressOf(buffers[1 - filling]));
    return true;
  }

  /** Takes the last lot. The one before it must have been read. */
  public void close() {
    if (isOpen()) {
      take(0);
      current = null;
    }
  }

  /** The next of those that were taken, or null. */
  public @Nullable Message next() {
    if (at >= end) {
      return null;
    }
    at += message.load(views[1 - filling], at);
    return message;
  }

  private void take(long next) {
    end = swap(next) / Long.BYTES;
    at = 0;
    filling = 1 - filling;
  }

  /** Admits no more calls, and gives the number of enqueues that are still under way. */
  public static native int shut();

  /** For the reader: waits for less than a second, or until the buffer is filling up. */
  public static native void rest(long nanoseconds);

  public static native void wake();

  /** How many calls of a shape's stake have found no room since the last time. */
  public static native long takeDropped(int stake);

  /** From now on, the hooks leave the calling thread's calls of these APIs to the Java door. */
  public static native void claim(int apis);

  /** The two ids come back as a message's result and handle, in order with the thread's calls. */
  public static native void postContext(long thread, long range, long instanceAndKernelClass);

  static native long shapes();

  private static native void open(long buffer, int bytes);

  private static native int swap(long next);
}
