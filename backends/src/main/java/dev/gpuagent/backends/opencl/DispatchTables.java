package dev.gpuagent.backends.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.natives.LoadedLibraries;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.recorder.Log;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The Java side of cl_tables.c: finds the drivers' tables, and has the hooks put into them. */
public final class DispatchTables {
  private static final int GET_PLATFORM_INFO = 1;
  private static final int PLATFORM_VERSION = 0x0901;

  private final List<Signature> hooks;
  private final Log log;

  /** Each platform's number of slots. */
  private final Map<Long, Integer> platforms = new LinkedHashMap<>();

  private final Set<Long> hooked = new HashSet<>();

  /** The shapes' ids are their functions' places in {@link ClFunction#ALL}. */
  public DispatchTables(List<Signature> hooks, Log log) {
    this.hooks = hooks;
    this.log = log;
    Map<String, Long> own = new HashMap<>();
    Cl.linkTo(name -> own.computeIfAbsent(name, unused -> belowDoor(name, own.size())));
  }

  /** Has the program's own loaders load their drivers, and hooks every driver that is loaded. */
  public void hookAll() {
    boolean anyPlatform = false;
    for (long loader : LoadedLibraries.functions("clGetPlatformIDs")) {
      anyPlatform |= platformsOf(loader).length > 0;
    }
    LoadedLibraries.functions("clGetExtensionFunctionAddress").forEach(this::hookDriver);
    if (anyPlatform && platforms.isEmpty()) {
      log.warn(
          "the native door cannot see OpenCL calls, as the program's OpenCL is no installable client driver");
    }
  }

  /** Takes the driver's clGetExtensionFunctionAddress. */
  public void hookDriver(long lookUp) {
    long list = function(lookUp).invokeLong(new Object[] {"clIcdGetPlatformIDsKHR"});
    for (long platform : list == 0 ? new long[0] : platformsOf(list)) {
      long table = NativeMemory.getLong(platform);
      long info = NativeMemory.getLong(table + (long) Long.BYTES * GET_PLATFORM_INFO);
      byte[] version = new byte[1024];
      function(info)
          .invokeInt(new Object[] {platform, PLATFORM_VERSION, (long) version.length, version, 0L});
      pin(info);
      platforms.put(platform, ClFunction.slotsOf(Native.toString(version, UTF_8)));
    }
    hookTables();
  }

  /** A loader may give a platform its own table at any time. */
  public void hookTables() {
    platforms.forEach(
        (platform, slots) -> {
          hookTable(NativeMemory.getLong(platform), slots);
          hookTable(loadersTable(platform), slots);
        });
  }

  public boolean isEmpty() {
    return hooked.isEmpty();
  }

  private void hookTable(long table, int slots) {
    if (table != 0 && hooked.add(table)) {
      for (Signature shape : hooks) {
        if (shape.slot < slots && !hook(table, shape.id)) {
          throw new IllegalStateException(
              "an OpenCL driver's table of functions cannot be written");
        }
      }
    }
  }

  /** A function that goes straight to the driver of its first argument, whatever the loader. */
  private static long belowDoor(String name, int number) {
    ClFunction function = ClFunction.named(name);
    int id = Objects.checkIndex(ClFunction.ALL.size() + number, Signature.OPENCL_IDS);
    Signature shape = new Signature(id, function.slot(), function.arity());
    shape.role = Signature.Role.FORWARD;
    shape.publish(0);
    return addressOf(id);
  }

  private static long[] platformsOf(long list) {
    int[] count = new int[1];
    int status = function(list).invokeInt(new Object[] {0, null, count});
    long[] found = new long[status == Cl.SUCCESS ? count[0] : 0];
    if (found.length > 0) {
      function(list).invokeInt(new Object[] {found.length, found, null});
    }
    return found;
  }

  private static Function function(long address) {
    return Function.getFunction(new Pointer(address));
  }

  /** Puts back every entry that still has the door's hook, and lets go of the detours. */
  public static native void restore();

  private static native long addressOf(int shape);

  private static native void pin(long address);

  private static native long loadersTable(long platform);

  private static native boolean hook(long table, int shape);
}
