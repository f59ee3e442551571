package dev.gpuagent.instrumentation.host;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import com.sun.jna.internal.Cleaner;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Memory outside the heap. */
public final class NativeMemory {
  /** With an address for the offset, it reads any memory and makes no garbage. */
  private static final Pointer ORIGIN = new Pointer(0);

  /** From this size, glibc's calloc may touch every page, and its free may keep them. */
  private static final int MAPPED_BYTES = 128 << 10;

  // Linux's values.
  private static final int PROT_READ_WRITE = 0x3;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
  private static final int MADV_DONTNEED = 4;
  private static final long MAP_FAILED = -1;

  private NativeMemory() {}

  /**
   * Zeroed, and freed with the buffer. Unlike a direct buffer, it does not count against the
   * program's limit.
   */
  public static ByteBuffer buffer(int bytes) {
    long size = bytes;
    boolean mapped = isMapped(bytes);
    long address =
        mapped
            ? call("mmap", 0L, size, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L)
            : call("calloc", 1L, size);
    if (address == 0 || address == MAP_FAILED) {
      throw new OutOfMemoryError("no native memory for " + bytes + " bytes");
    }
    ByteBuffer buffer = ORIGIN.getByteBuffer(address, bytes);
    Runnable release = mapped ? () -> call("munmap", address, size) : () -> call("free", address);
    OwnThreads.detached(() -> Cleaner.getCleaner().register(buffer, release));
    return buffer;
  }

  /** Gives a large {@link #buffer}'s pages back to Linux. It stays usable, and reads as zeros. */
  static void discard(ByteBuffer buffer) {
    if (isMapped(buffer.capacity())) {
      try {
        call("madvise", addressOf(buffer), (long) buffer.capacity(), MADV_DONTNEED);
      } finally {
        Reference.reachabilityFence(buffer);
      }
    }
  }

  private static boolean isMapped(int bytes) {
    return Platform.isLinux() && bytes >= MAPPED_BYTES;
  }

  private static long call(String function, Object... arguments) {
    return NativeLibraries.libc().getFunction(function).invokeLong(arguments);
  }

  public static long addressOf(Buffer buffer) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
  }

  public static long allocate(int bytes) {
    long address = Native.malloc(bytes);
    if (address == 0) {
      throw new OutOfMemoryError("no native memory for " + bytes + " bytes");
    }
    return address;
  }

  public static void free(long address) {
    Native.free(address);
  }

  public static int getInt(long address) {
    return ORIGIN.getInt(address);
  }

  public static long getLong(long address) {
    return ORIGIN.getLong(address);
  }

  public static void getLongs(long address, long[] into, int count) {
    ORIGIN.read(address, into, 0, count);
  }

  public static void putLong(long address, long value) {
    ORIGIN.setLong(address, value);
  }
}
