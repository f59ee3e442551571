package dev.gpuagent.backends.host;

import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Memory outside the heap, for bindings that pass addresses. */
public final class NativeMemory {
  private NativeMemory() {}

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
    return new Pointer(address).getInt(0);
  }

  public static long getLong(long address) {
    return new Pointer(address).getLong(0);
  }

  public static void putLong(long address, long value) {
    new Pointer(address).setLong(0, value);
  }
}
