package dev.gpuagent.instrumentation.host;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

/** The name by which a library on Linux offers itself to others that need it: its SONAME. */
public final class SharedName {
  private static final long DT_SONAME = 14;
  private static final int DYNAMIC_IN_LINK_MAP = 16;
  private static final int ENTRY_BYTES = 16;
  private static final int RTLD_LAZY_AND_NOLOAD = 1 | 4;
  private static final int RTLD_DI_LINKMAP = 2;

  private SharedName() {}

  /**
   * Makes a loaded library answer to its path alone. Else the loader would give it to a framework
   * that asks for that name later, in place of the framework's own version.
   */
  public static void withdraw(String path) {
    NativeLibrary process = NativeLibrary.getProcess();
    Pointer handle =
        process.getFunction("dlopen").invokePointer(new Object[] {path, RTLD_LAZY_AND_NOLOAD});
    long[] map = new long[1];
    if (handle == null
        || !OwnLibrary.exists()
        || NativeLibraries.system("dlinfo", handle, RTLD_DI_LINKMAP, map) != 0) {
      return;
    }
    for (long entry = NativeMemory.getLong(map[0] + DYNAMIC_IN_LINK_MAP);
        NativeMemory.getLong(entry) != 0;
        entry += ENTRY_BYTES) {
      if (NativeMemory.getLong(entry) == DT_SONAME) {
        long nameOffset = NativeMemory.getLong(entry + Long.BYTES);
        // The name loses its first letter.
        replace(entry + Long.BYTES, nameOffset, nameOffset + 1);
      }
    }
  }

  private static native void replace(long address, long expected, long value);
}
