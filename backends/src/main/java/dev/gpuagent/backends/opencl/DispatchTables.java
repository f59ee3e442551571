package dev.gpuagent.backends.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.recorder.Log;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The Java side of cl_tables.c: finds the drivers' tables, and has the hooks put into them. */
final class DispatchTables {
  private static final int GET_PLATFORM_INFO = 1;
  private static final int PLATFORM_VERSION = 0x0901;

  /** The functions that the agent asks or calls, but for some that {@link OpenClCalls} has. */
  private static final Map<String, Integer> SLOTS =
      Map.ofEntries(
          entry("clGetPlatformIDs", 0),
          entry("clGetDeviceIDs", 2),
          entry("clGetDeviceInfo", 3),
          entry("clGetContextInfo", 8),
          entry("clGetCommandQueueInfo", 12),
          entry("clGetMemObjectInfo", 20),
          entry("clGetImageInfo", 21),
          entry("clGetProgramInfo", 32),
          entry("clGetKernelInfo", 39),
          entry("clGetKernelWorkGroupInfo", 40),
          entry("clRetainEvent", 43),
          entry("clReleaseEvent", 44));

  private final Log log;

  /** By hook. */
  private final List<ClFunction> functions = OpenClCalls.ALL;

  /** Each platform's number of slots. */
  private final Map<Long, Integer> platforms = new LinkedHashMap<>();

  private final Set<Long> hooked = new HashSet<>();

  DispatchTables(Backend.Publisher hooks, Log log) {
    this.log = log;
    for (int hook = 0; hook < functions.size(); hook++) {
      hooks.publish(functions.get(hook).entry.name(), functions.get(hook), signatureOf(hook));
    }
    Map<String, Long> own = new HashMap<>();
    Cl.linkTo(
        name ->
            own.computeIfAbsent(
                name, unused -> forward(name, functions.size() + own.size(), hooks)));
  }

  static int slotOf(String function) {
    Integer slot = SLOTS.get(function);
    return slot != null ? slot : requireNonNull(OpenClCalls.handlerOf(function)).entry.slot();
  }

  /** Has the program's own loaders load their drivers, and hooks every driver that is loaded. */
  void hookAll() {
    boolean anyPlatform = false;
    for (long loader : LibraryListener.functionsNamed("clGetPlatformIDs")) {
      anyPlatform |= platformsOf(loader).length > 0;
    }
    LibraryListener.functionsNamed("clGetExtensionFunctionAddress").forEach(this::hookDriver);
    if (anyPlatform && platforms.isEmpty()) {
      log.warn(
          "native interception cannot see OpenCL calls, as the program's OpenCL is no installable client driver");
    }
  }

  /** Takes the driver's clGetExtensionFunctionAddress. */
  void hookDriver(long lookUp) {
    long list = function(lookUp).invokeLong(new Object[] {"clIcdGetPlatformIDsKHR"});
    for (long platform : list == 0 ? new long[0] : platformsOf(list)) {
      long table = NativeMemory.getLong(platform);
      long info = NativeMemory.getLong(table + (long) Long.BYTES * GET_PLATFORM_INFO);
      byte[] version = new byte[1024];
      function(info)
          .invokeInt(new Object[] {platform, PLATFORM_VERSION, (long) version.length, version, 0L});
      pin(info);
      platforms.put(platform, slotsOf(Native.toString(version, UTF_8)));
    }
    hookTables();
  }

  /** A loader may give a platform its own table at any time. */
  void hookTables() {
    platforms.forEach(
        (platform, slots) -> {
          hookTable(NativeMemory.getLong(platform), slots);
          hookTable(loadersTable(platform), slots);
        });
  }

  boolean isEmpty() {
    return hooked.isEmpty();
  }

  private void hookTable(long table, int slots) {
    if (table != 0 && hooked.add(table)) {
      for (int hook = 0; hook < functions.size(); hook++) {
        if (functions.get(hook).entry.slot() < slots && !hook(table, hook)) {
          throw new IllegalStateException(
              "an OpenCL driver's table of functions cannot be written");
        }
      }
    }
  }

  /** A function that goes straight to the driver of its first argument, whatever the loader. */
  private static long forward(String name, int hook, Backend.Publisher hooks) {
    ClFunction.Entry entry = new ClFunction.Entry(name, slotOf(name), 0);
    hooks.publish(name, new ClFunction(entry, null, ClFunction.Role.FORWARD), signatureOf(hook));
    return addressOf(hook);
  }

  /** How many slots a driver's table has, given its platform's version, as "OpenCL 1.2 Acme". */
  private static int slotsOf(String version) {
    String number = version.length() < 10 ? "" : version.substring(7, 10);
    return switch (number) {
      case "1.1" -> 93;
      case "1.2" -> 123;
      case "2.0" -> 137;
      case "2.1" -> 144;
      case "2.2" -> 146;
      default -> number.matches("[3-9]\\.\\d") ? 149 : 81;
    };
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

  /** Puts back every entry that still has our hook, and lets go of the shadow queues. */
  static native void restore();

  /** The clGetExtensionFunctionAddress of the driver that a look-up has shown last. */
  static native long openedDriver();

  private static native long addressOf(int hook);

  private static native long signatureOf(int hook);

  private static native void pin(long address);

  private static native long loadersTable(long platform);

  private static native boolean hook(long table, int hook);
}
