package dev.gpuagent.backends.opencl;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The OpenCL functions that the agent calls. Handles, pointers and sizes are 64 bits wide. */
final class Cl {
  static final int SUCCESS = 0;
  static final int COMPLETE = 0;
  static final long OUT_OF_ORDER = 1;
  static final long PROFILING = 2;
  static final long ON_DEVICE = 4;

  static final int QUEUE_CONTEXT = 0x1090;
  static final int QUEUE_DEVICE = 0x1091;
  static final int QUEUE_PROPERTIES = 0x1093;

  static final int EVENT_QUEUE = 0x11D0;
  static final int EVENT_STATUS = 0x11D3;
  static final int PROFILING_QUEUED = 0x1280;

  /** The addresses of the functions that cl_events.c calls. Empty until it is linked. */
  static volatile long[] batchFunctions = {};

  /** The same for cl_arguments.c. */
  static volatile long[] argumentQueries = {};

  /** By its bare name, macOS would look for it in the working folder first. */
  private static final String APPLES = "/System/Library/Frameworks/OpenCL.framework/OpenCL";

  private static boolean linkedToDriver;

  private Cl() {}

  /** Throws UnsatisfiedLinkError where there is no OpenCL. */
  static synchronized void link() {
    if (batchFunctions.length == 0) {
      link(
          Platform.isMac()
              ? NativeLibraries.open(APPLES)
              : NativeLibraries.open(Platform.isLinux() ? "libOpenCL.so.1" : "OpenCL", "OpenCL"));
    }
  }

  /** From now on, the agent calls these addresses, and needs no loader. */
  static synchronized void linkTo(ToLongFunction<String> addresses) {
    if (!linkedToDriver) {
      link(OwnLibrary.with((library, name, parent) -> addresses.applyAsLong(name)));
      linkedToDriver = true;
    }
  }

  private static void link(NativeLibrary library) {
    Native.register(Cl.class, library);
    argumentQueries =
        new long[] {
          NativeLibraries.address(library, "clGetKernelInfo"),
          NativeLibraries.address(library, "clGetProgramInfo"),
          NativeLibraries.address(library, "clGetMemObjectInfo")
        };
    batchFunctions =
        new long[] {
          NativeLibraries.address(library, "clGetEventInfo"),
          NativeLibraries.address(library, "clGetEventProfilingInfo"),
          NativeLibraries.address(library, "clReleaseEvent")
        };
  }

  static native int clGetPlatformIDs(int room, long @Nullable [] platforms, int[] count);

  static native int clGetDeviceIDs(
      long platform, long type, int room, long @Nullable [] devices, int[] count);

  static native int clGetDeviceInfo(
      long device, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetContextInfo(
      long context, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetCommandQueueInfo(
      long queue, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetMemObjectInfo(
      long memory, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetImageInfo(
      long image, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetProgramInfo(
      long program, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetKernelInfo(
      long kernel, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetEventInfo(
      long event, int name, long room, byte @Nullable [] value, long[] size);

  static native int clGetKernelWorkGroupInfo(
      long kernel, long device, int name, long room, long[] value, long size);

  // These two take addresses, which spares JNA copying an array for each of a command's queries.
  static native int clGetEventInfo(long event, int name, long room, long value, long size);

  static native int clGetEventProfilingInfo(long event, int name, long room, long value, long size);

  static native long clCreateCommandQueue(long context, long device, long properties, int[] status);

  static native int clReleaseCommandQueue(long queue);

  static native long clCreateBuffer(long context, long flags, long bytes, long host, int[] status);

  static native int clReleaseMemObject(long memory);

  static native int clEnqueueFillBuffer(
      long queue,
      long buffer,
      int[] pattern,
      long patternBytes,
      long offset,
      long bytes,
      int count,
      long @Nullable [] after,
      long[] event);

  static native int clRetainEvent(long event);

  static native int clReleaseEvent(long event);

  static native int clEnqueueMarkerWithWaitList(
      long queue, int count, long @Nullable [] after, long @Nullable [] event);

  static native int clEnqueueBarrierWithWaitList(
      long queue, int count, long[] after, long @Nullable [] event);

  static native int clFlush(long queue);

  static native int clFinish(long queue);
}
