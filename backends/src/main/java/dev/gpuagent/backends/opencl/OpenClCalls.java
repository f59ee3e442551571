package dev.gpuagent.backends.opencl;

import static dev.gpuagent.backends.opencl.Extent.bytes;
import static dev.gpuagent.backends.opencl.Extent.pixels;
import static dev.gpuagent.backends.opencl.Extent.region;
import static dev.gpuagent.instrumentation.calls.Input.integer;
import static dev.gpuagent.instrumentation.calls.Uploads.NONE;
import static dev.gpuagent.instrumentation.calls.Uploads.changesBuffer;
import static dev.gpuagent.instrumentation.calls.Uploads.changesMemory;
import static dev.gpuagent.instrumentation.calls.Uploads.upload;
import static dev.gpuagent.model.CallKind.COPY;
import static dev.gpuagent.model.CallKind.FILL;
import static dev.gpuagent.model.CallKind.LAUNCH;
import static dev.gpuagent.model.CallKind.OTHER;
import static dev.gpuagent.model.CallKind.WAIT;

import dev.gpuagent.backends.opencl.ClFunction.Returns;
import dev.gpuagent.backends.opencl.ClFunction.Role;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.CallKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The OpenCL functions that are intercepted, and what each means. */
public final class OpenClCalls {
  /** After an enqueue's extent come its flag for blocking, and what it does to memory. */
  static final List<ClFunction> ALL =
      List.of(
          new Enqueue(at("clEnqueueNDRangeKernel", 59, 9), LAUNCH, Extent.ND_RANGE),
          new Enqueue(at("clEnqueueTask", 60, 5), LAUNCH, Extent.TASK),
          new Enqueue(at("clEnqueueNativeKernel", 61, 10), LAUNCH, Extent.NONE),
          new Enqueue(
              at("clEnqueueReadBuffer", 48, 9),
              COPY,
              bytes(4),
              integer(2),
              changesBuffer(1),
              changesMemory(5, 4, 1)),
          new Enqueue(
              at("clEnqueueWriteBuffer", 49, 9),
              COPY,
              bytes(4),
              integer(2),
              upload(5, 1, 3, 4, NONE),
              ClFunction.UPLOADED_TO),
          new Enqueue(
              at("clEnqueueReadBufferRect", 86, 14), COPY, region(5), integer(2), changesBuffer(1)),
          new Enqueue(
              at("clEnqueueWriteBufferRect", 87, 14),
              COPY,
              region(5),
              integer(2),
              changesBuffer(1)),
          new Enqueue(at("clEnqueueReadImage", 51, 11), COPY, pixels(4, 1), integer(2)),
          new Enqueue(at("clEnqueueWriteImage", 52, 11), COPY, pixels(4, 1), integer(2)),
          new Enqueue(at("clEnqueueCopyBuffer", 50, 9), COPY, bytes(5), null, changesBuffer(2)),
          new Enqueue(
              at("clEnqueueCopyBufferRect", 88, 13), COPY, region(5), null, changesBuffer(2)),
          new Enqueue(at("clEnqueueCopyImage", 53, 9), COPY, pixels(5, 1)),
          new Enqueue(
              at("clEnqueueCopyImageToBuffer", 54, 9), COPY, pixels(4, 1), null, changesBuffer(2)),
          new Enqueue(at("clEnqueueCopyBufferToImage", 55, 9), COPY, pixels(5, 2)),
          new Enqueue(at("clEnqueueSVMMemcpy", 129, 8), COPY, bytes(4), integer(1)),
          new Enqueue(at("clEnqueueFillBuffer", 102, 9), FILL, bytes(5), null, changesBuffer(1)),
          new Enqueue(at("clEnqueueFillImage", 103, 8), FILL, pixels(4, 1)),
          new Enqueue(at("clEnqueueSVMMemFill", 130, 8), FILL, bytes(4)),
          new Enqueue(
              at("clEnqueueMapBuffer", 56, 10), OTHER, bytes(5), integer(2), changesBuffer(1)),
          new Enqueue(at("clEnqueueMapImage", 57, 12), OTHER, pixels(5, 1), integer(2)),
          new Enqueue(at("clEnqueueSVMMap", 131, 8), OTHER, bytes(4), integer(1)),
          new Enqueue(at("clEnqueueUnmapMemObject", 58, 6), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueSVMUnmap", 132, 5), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueSVMFree", 128, 8), CallKind.RELEASE, Extent.FREED),
          new Enqueue(at("clEnqueueMigrateMemObjects", 104, 7), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueSVMMigrateMem", 139, 8), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueAcquireGLObjects", 72, 6), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueReleaseGLObjects", 73, 6), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueAcquireEGLObjectsKHR", 120, 6), OTHER, Extent.NONE),
          new Enqueue(at("clEnqueueReleaseEGLObjectsKHR", 121, 6), OTHER, Extent.NONE),
          new ClFunction(at("clEnqueueMarker", 62, 2), OTHER, Role.RECORD),
          new ClFunction(at("clEnqueueMarkerWithWaitList", 105, 4), OTHER, Role.RECORD),
          new ClFunction(at("clEnqueueBarrier", 64, 1), OTHER, Role.RECORD),
          new ClFunction(at("clEnqueueBarrierWithWaitList", 106, 4), OTHER, Role.RECORD),
          new ClFunction(at("clEnqueueWaitForEvents", 63, 3), OTHER, Role.RECORD),
          new ClFunction(at("clFlush", 46, 1), OTHER, Role.RECORD),
          new ClFunction(at("clFinish", 47, 1), WAIT, Role.FINISH),
          new ClFunction(at("clWaitForEvents", 41, 2), WAIT, Role.WAIT_FOR_EVENTS),
          new Build(at("clBuildProgram", 30, 6), Returns.STATUS),
          new Build(at("clCompileProgram", 98, 9), Returns.STATUS),
          new Build(at("clLinkProgram", 99, 9), Returns.HANDLE_AND_STATUS),
          MemoryCall.createBuffer(at("clCreateBuffer", 14, 5), 2),
          MemoryCall.createBuffer(at("clCreateBufferWithProperties", 146, 6), 3),
          MemoryCall.create(at("clCreateImage", 96, 6)),
          MemoryCall.create(at("clCreateImage2D", 15, 8)),
          MemoryCall.create(at("clCreateImage3D", 16, 10)),
          MemoryCall.create(at("clCreateImageWithProperties", 147, 7)),
          MemoryCall.create(at("clCreatePipe", 124, 6)),
          MemoryCall.createSubBuffer(at("clCreateSubBuffer", 82, 5)),
          MemoryCall.allocateShared(at("clSVMAlloc", 126, 4)),
          MemoryCall.retain(at("clRetainMemObject", 17, 1)),
          MemoryCall.release(at("clReleaseMemObject", 18, 1), Returns.STATUS, 0),
          MemoryCall.release(at("clSVMFree", 127, 2), Returns.NOTHING, 1),
          new CreateQueue(at("clCreateCommandQueue", 9, 4), Role.CREATE_QUEUE_FROM_MASK),
          new CreateQueue(
              at("clCreateCommandQueueWithProperties", 123, 4), Role.CREATE_QUEUE_FROM_LIST),
          new ClFunction(at("clRetainCommandQueue", 10, 1), null, Role.RETAIN_QUEUE),
          new ClFunction(at("clReleaseCommandQueue", 11, 1), null, Role.RELEASE_QUEUE),
          new ClFunction(at("clSetKernelArg", 38, 4), null, Role.SET_ARGUMENT),
          new ClFunction(at("clReleaseKernel", 37, 1), null, Role.RELEASE_KERNEL),
          new ClFunction(
              at("clGetExtensionFunctionAddressForPlatform", 107, 2), null, Role.FIND_EXTENSION),
          new ClFunction(at("clGetCommandQueueInfo", 12, 5), null, Role.QUEUE_INFO),
          new ClFunction(at("clGetEventInfo", 42, 5), null, Role.EVENT_INFO),
          new ClFunction(at("clGetEventProfilingInfo", 45, 5), null, Role.EVENT_TIMES));

  private OpenClCalls() {}

  public static @Nullable ClFunction handlerOf(String name) {
    for (ClFunction function : ALL) {
      if (function.entry.name().equals(name)) {
        return function;
      }
    }
    return ExtensionCalls.named(name);
  }

  /** JOCLBlast, whose routines enqueue from native code. */
  static @Nullable Handler blastHandlerOf(String name) {
    return switch (name) {
      case "CLBlastFillCache" ->
          new ClFunction(at(name, ClFunction.Entry.NO_SLOT, 1), CallKind.COMPILE, Role.RECORD);
      case "CLBlastClearCache", "CLBlastOverrideParameters" -> null;
      default ->
          name.startsWith("CLBlast") && !name.endsWith("TempBufferSize") ? new LibrarySpan() : null;
    };
  }

  private static ClFunction.Entry at(String name, int slot, int arity) {
    return new ClFunction.Entry(name, slot, arity);
  }
}
