package dev.gpuagent.backends.cuda;

import static dev.gpuagent.instrumentation.host.NativeLibraries.address;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import org.jspecify.annotations.Nullable;

/** The Java side of shim.c, which holds CUPTI's buffers until the recorder takes them. */
final class Shim {
  /**
   * Small, because one unfinished kernel holds back every record in its buffer. The odd size tells
   * it from another client's.
   */
  static final int BUFFER_BYTES = 64 * 1024 - 104;

  private static final int NEXT = 0;
  private static final int SEQUENCE = 8;
  private static final int USED = 16;

  private final NativeLibrary library;

  /** The oldest of the buffers that were taken and are not yet released, or 0. */
  private long taken;

  /** A buffer that CUPTI has filled. Buffers are numbered as they are requested. */
  record Filled(long trailer, long sequence, int used, long next) {
    long records() {
      return trailer - BUFFER_BYTES;
    }
  }

  Shim(NativeLibrary cupti) throws CuptiUnavailable {
    NativeLibrary own = OwnLibrary.get();
    if (own == null) {
      throw new CuptiUnavailable(OwnLibrary.whyMissing());
    }
    library = own;
    Native.register(Shim.class, library);
    NativeLibrary c = NativeLibraries.libc();
    gpuagent_init(
        address(c, "malloc"),
        address(c, "free"),
        address(cupti, "cuptiActivityGetNextRecord"),
        BUFFER_BYTES);
  }

  long callback(String name) {
    return address(library, "gpuagent_" + name);
  }

  /** Takes the buffers that have come back, and tells whether there are any to read. */
  boolean take() {
    taken = taken != 0 ? taken : gpuagent_take();
    return taken != 0;
  }

  /** The same until it is released. */
  @Nullable Filled nextTaken() {
    Pointer trailer = new Pointer(taken);
    return taken == 0
        ? null
        : new Filled(
            taken, trailer.getLong(SEQUENCE), (int) trailer.getLong(USED), trailer.getLong(NEXT));
  }

  void release(Filled buffer) {
    long next = buffer.next;
    gpuagent_release(buffer.trailer);
    taken = next;
  }

  static native void gpuagent_limit(long waitingBytes);

  static native long gpuagent_waiting_bytes();

  static native long gpuagent_requested();

  static native long gpuagent_take_lost();

  private static native void gpuagent_init(
      long malloc, long free, long nextRecord, long bufferBytes);

  private static native long gpuagent_take();

  private static native void gpuagent_release(long trailer);
}
