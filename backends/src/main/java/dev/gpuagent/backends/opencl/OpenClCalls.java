package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.CallKind;
import org.jspecify.annotations.Nullable;

/** Which OpenCL functions are intercepted, and how. */
public final class OpenClCalls {
  private static final int NEVER = -1;

  private OpenClCalls() {}

  public static @Nullable Handler handlerOf(String function) {
    return switch (function) {
      case "clEnqueueNDRangeKernel" ->
          new Enqueue(function, CallKind.LAUNCH, Extent.ND_RANGE, NEVER);
      case "clEnqueueTask" -> new Enqueue(function, CallKind.LAUNCH, Extent.TASK, NEVER);
      case "clEnqueueNativeKernel" -> new Enqueue(function, CallKind.LAUNCH, Extent.NONE, NEVER);
      case "clEnqueueReadBuffer", "clEnqueueWriteBuffer" -> copy(function, Extent.bytes(4), 2);
      case "clEnqueueReadBufferRect", "clEnqueueWriteBufferRect" ->
          copy(function, Extent.region(5), 2);
      case "clEnqueueReadImage", "clEnqueueWriteImage" -> copy(function, Extent.pixels(4, 1), 2);
      case "clEnqueueCopyBuffer" -> copy(function, Extent.bytes(5), NEVER);
      case "clEnqueueCopyBufferRect" -> copy(function, Extent.region(5), NEVER);
      case "clEnqueueCopyImage" -> copy(function, Extent.pixels(5, 1), NEVER);
      case "clEnqueueCopyImageToBuffer" -> copy(function, Extent.pixels(4, 1), NEVER);
      case "clEnqueueCopyBufferToImage" -> copy(function, Extent.pixels(5, 2), NEVER);
      case "clEnqueueSVMMemcpy" -> copy(function, Extent.bytes(4), 1);
      case "clEnqueueFillBuffer" -> new Enqueue(function, CallKind.FILL, Extent.bytes(5), NEVER);
      case "clEnqueueFillImage" -> new Enqueue(function, CallKind.FILL, Extent.pixels(4, 1), NEVER);
      case "clEnqueueSVMMemFill" -> new Enqueue(function, CallKind.FILL, Extent.bytes(4), NEVER);
      case "clEnqueueMapBuffer" -> new Enqueue(function, CallKind.OTHER, Extent.bytes(5), 2);
      case "clEnqueueMapImage" -> new Enqueue(function, CallKind.OTHER, Extent.pixels(5, 1), 2);
      case "clEnqueueSVMMap" -> new Enqueue(function, CallKind.OTHER, Extent.bytes(4), 1);
      case "clEnqueueUnmapMemObject",
          "clEnqueueSVMUnmap",
          "clEnqueueSVMFree",
          "clEnqueueMigrateMemObjects",
          "clEnqueueSVMMigrateMem",
          "clEnqueueAcquireGLObjects",
          "clEnqueueReleaseGLObjects" ->
          new Enqueue(function, CallKind.OTHER, Extent.NONE, NEVER);
      case "clEnqueueMarker",
          "clEnqueueMarkerWithWaitList",
          "clEnqueueBarrier",
          "clEnqueueBarrierWithWaitList",
          "clEnqueueWaitForEvents",
          "clFlush" ->
          new HostOnly(CallKind.OTHER);
      case "clFinish" -> new Finish();
      case "clWaitForEvents" -> new HostOnly(CallKind.WAIT);
      case "clBuildProgram", "clCompileProgram" -> new Build(false);
      case "clLinkProgram" -> new Build(true);
      case "clCreateBuffer",
          "clCreateBufferWithProperties",
          "clCreateSubBuffer",
          "clCreateImage",
          "clCreateImage2D",
          "clCreateImage3D",
          "clCreateImageWithProperties",
          "clCreatePipe" ->
          MemoryCall.CREATE;
      case "clSVMAlloc" -> MemoryCall.SVM_ALLOC;
      case "clRetainMemObject" -> MemoryCall.RETAIN;
      case "clReleaseMemObject" -> MemoryCall.RELEASE;
      case "clSVMFree" -> MemoryCall.SVM_FREE;
      case "clCreateCommandQueue" -> new CreateQueue(false);
      case "clCreateCommandQueueWithProperties" -> new CreateQueue(true);
      case "clRetainCommandQueue" -> Bookkeeping.RETAIN_QUEUE;
      case "clReleaseCommandQueue" -> Bookkeeping.RELEASE_QUEUE;
      case "clReleaseKernel" -> Bookkeeping.RELEASE_KERNEL;
      case "clGetCommandQueueInfo" -> Query.QUEUE;
      case "clGetEventInfo" -> Query.EVENT;
      case "clGetEventProfilingInfo" -> Query.PROFILING;
      default -> null;
    };
  }

  /** JOCLBlast, whose routines enqueue from native code. */
  public static @Nullable Handler blastHandlerOf(String function) {
    return switch (function) {
      case "CLBlastFillCache" -> new HostOnly(CallKind.COMPILE);
      case "CLBlastClearCache", "CLBlastOverrideParameters" -> null;
      default ->
          function.startsWith("CLBlast") && !function.endsWith("TempBufferSize")
              ? new LibrarySpan()
              : null;
    };
  }

  private static Handler copy(String function, Extent extent, int blockingFlag) {
    return new Enqueue(function, CallKind.COPY, extent, blockingFlag);
  }
}
