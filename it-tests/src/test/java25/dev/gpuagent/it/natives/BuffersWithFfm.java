package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Downcalls.words;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Each line holds three buffers of a size of its own, frees two, and keeps one. The argument is the
 * device. With a second, it then asks for too much, and dies.
 */
public final class BuffersWithFfm {
  private static final long MIB = 1 << 20;
  private static final Downcalls CUDA = new Downcalls("libcuda.so.1");
  private static final MemorySegment OUT = words(0, 0);

  private interface Allocation {
    long make() throws Throwable;
  }

  private interface Release {
    Object free(long memory) throws Throwable;
  }

  public static void main(String[] arguments) throws Throwable {
    long device = Long.parseLong(arguments[0]);
    long out = OUT.address();
    CUDA.call("cuInit", 0);
    CUDA.call("cuCtxCreate_v2", out, 0, device);
    Release free = memory -> CUDA.call("cuMemFree_v2", memory);
    MethodHandle plain = CUDA.handle("cuMemAlloc_v2", 2);
    // @plain
    cycle(() -> made(plain.invoke(out, MIB)), free);
    MethodHandle managed = CUDA.handle("cuMemAllocManaged", 3);
    // @managed
    cycle(() -> made(managed.invoke(out, 2 * MIB, 1)), free);
    MethodHandle pitched = CUDA.handle("cuMemAllocPitch_v2", 5);
    // @pitched
    cycle(() -> made(pitched.invoke(out, out + 8, 1000, 3 * 1024, 4)), free);
    MethodHandle pinned = CUDA.handle("cuMemHostAlloc", 3);
    // @pinned
    cycle(() -> made(pinned.invoke(out, 4 * MIB, 2)), at -> CUDA.call("cuMemFreeHost", at));
    cycle(BuffersWithFfm::registered, memory -> CUDA.call("cuMemHostUnregister", memory));
    MethodHandle ordered = CUDA.handle("cuMemAllocAsync", 3);
    // @ordered
    cycle(() -> made(ordered.invoke(out, 6 * MIB, 0)), at -> CUDA.call("cuMemFreeAsync", at, 0));
    MethodHandle array = CUDA.handle("cuArrayCreate_v2", 2);
    long shape = words(1024, 7 * 256, 1L << 32 | 0x20).address();
    // @array
    cycle(() -> made(array.invoke(out, shape)), made -> CUDA.call("cuArrayDestroy", made));
    cycle(() -> mapped(device), start -> CUDA.call("cuMemUnmap", start, 16 * MIB));
    if (arguments.length > 1) {
      MethodHandle abort = new Downcalls("libc.so.6").handle("raise", 1);
      // @failing
      plain.invoke(out, 1024 * 1024 * MIB);
      abort.invoke(9);
    }
  }

  private static void cycle(Allocation allocation, Release release) throws Throwable {
    long[] held = new long[3];
    for (int i = 0; i < held.length; i++) {
      held[i] = allocation.make();
    }
    release.free(held[0]);
    release.free(held[1]);
  }

  private static long made(Object status) {
    if (((Long) status).intValue() != 0) {
      throw new IllegalStateException("error " + status);
    }
    return OUT.get(JAVA_LONG, 0);
  }

  private static long registered() throws Throwable {
    long memory = Arena.global().allocate(5 * MIB, 4096).address();
    // @registered
    made(CUDA.handle("cuMemHostRegister_v2", 3).invoke(memory, 5 * MIB, 0));
    return memory;
  }

  /** It is mapped twice and released at once, so that it lasts until both mappings are gone. */
  private static long mapped(long device) throws Throwable {
    long out = OUT.address();
    long properties = words(1, device << 32 | 1, 0, 0).address();
    // @mapped
    long handle = made(CUDA.handle("cuMemCreate", 4).invoke(out, 8 * MIB, properties, 0));
    long start = made(CUDA.call("cuMemAddressReserve", out, 16 * MIB, 0, 0, 0));
    made(CUDA.call("cuMemMap", start, 8 * MIB, 0, handle, 0));
    made(CUDA.call("cuMemMap", start + 8 * MIB, 8 * MIB, 0, handle, 0));
    made(CUDA.call("cuMemRelease", made(CUDA.call("cuMemRetainAllocationHandle", out, start))));
    made(CUDA.call("cuMemRelease", handle));
    return start;
  }
}
