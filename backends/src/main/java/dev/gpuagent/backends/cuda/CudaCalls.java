package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.cuda.CudaFunction.Status;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which functions of the driver, the runtime, NVRTC and the libraries are intercepted, and how. */
public final class CudaCalls {
  /** Library functions that only set or tell something, and those of the binding itself. */
  private static final Pattern IDLE =
      Pattern.compile(
          "(?!cu).*|.*((?<!SetDropout)Descr|Version|Property|Error|Status|Mode|Stream|Logger|Attribute|_bufferSize|BufferSize"
              + "|Size$|Estimate|Get(?!(Vector|Matrix)(Async)?(_64)?$)|SetMat(?!rix)|(Spmat|Mat|Vec|Coo|Csr|Csc)Set"
              + "|Set(Generator|QuasiRandom|SmCount|AutoAllocation|Compatibility)|Seed$).*");

  private static final Pattern SET_UP =
      Pattern.compile(".*(Create|Destroy|Init|Shutdown|Plan|Alloc|Free|Workspace|WorkArea).*");

  private CudaCalls() {}

  public static @Nullable Handler handlerOf(String function) {
    return function.equals("cuModuleGetFunction") || function.equals("cuLibraryGetKernel")
        ? new NameFunction()
        : functionOf(function);
  }

  /** The driver and the runtime name their functions alike but for the prefix. */
  static @Nullable CudaFunction functionOf(String function) {
    boolean runtime = function.startsWith("cuda");
    if (!function.startsWith("cu")) {
      return null;
    }
    Status status = runtime ? Status.RUNTIME : Status.DRIVER;
    String name = function.substring(runtime ? 4 : 2);
    if (name.startsWith("Memcpy") || name.startsWith("Memset")) {
      return new Transfer(name, status);
    }
    return switch (name) {
      case "LaunchKernel", "LaunchKernelExC", "LaunchCooperativeKernel" ->
          new Launch(runtime ? Launch.Way.RUNTIME : Launch.Way.KERNEL);
      case "LaunchKernelEx" -> new Launch(Launch.Way.CONFIGURED);
      case "Launch", "LaunchGrid" -> new Launch(Launch.Way.LEGACY);
      case "LaunchGridAsync" -> new Launch(Launch.Way.LEGACY_ON_STREAM);
      case "GraphLaunch" ->
          runtime ? new CudaFunction(CallKind.LIBRARY, status) : new Launch(Launch.Way.GRAPH);
      case "StreamBeginCapture",
          "StreamBeginCapture_v2",
          "StreamBeginCaptureToGraph",
          "StreamBeginCaptureToCig" ->
          new Capture(true, status);
      case "StreamEndCapture", "StreamEndCaptureToCig" -> new Capture(false, status);
      case "LaunchCooperativeKernelMultiDevice" -> new CudaFunction(CallKind.LIBRARY, status);
      case "MemBatchDecompressAsync" -> decompression();
      case "CtxSynchronize",
          "ExecutionCtxSynchronize",
          "DeviceSynchronize",
          "ThreadSynchronize",
          "StreamSynchronize",
          "EventSynchronize" ->
          new CudaFunction(CallKind.WAIT, status);
      default -> resourceHandlerOf(name, status);
    };
  }

  /** An engine of its own does that work, and the agent reads no records of it. */
  private static CudaFunction decompression() {
    return new CudaFunction(CallKind.OTHER, Status.DRIVER) {
      @Override
      void after(GpuCall call, Cuda cuda) {
        call.session()
            .recorder
            .losses
            .add(Loss.Kind.FAULT, Loss.UNSEEN_WORK + "cuMemBatchDecompressAsync is not timed", 1);
      }
    };
  }

  private static @Nullable CudaFunction resourceHandlerOf(String name, Status status) {
    return switch (name) {
      case "MemAlloc",
          "MemAllocAsync",
          "MemAllocFromPoolAsync",
          "Malloc",
          "MallocAsync",
          "MallocFromPoolAsync" ->
          MemoryCall.allocate(status, MemoryKind.DEVICE);
      case "MemAllocManaged", "MallocManaged" -> MemoryCall.allocate(status, MemoryKind.MANAGED);
      case "MemAllocHost", "MemHostAlloc", "MallocHost", "HostAlloc" ->
          MemoryCall.allocate(status, MemoryKind.PINNED);
      case "MemHostRegister", "HostRegister" -> MemoryCall.register(status);
      case "MemAllocPitch", "MallocPitch" -> MemoryCall.allocatePitched(status);
      case "MemFree",
          "MemFreeAsync",
          "Free",
          "FreeAsync",
          "MemFreeHost",
          "FreeHost",
          "MemHostUnregister",
          "HostUnregister" ->
          MemoryCall.free(status);
      case "MemCreate" -> new MappedMemory(MappedMemory.Step.CREATE);
      case "MemMap" -> new MappedMemory(MappedMemory.Step.MAP);
      case "MemRetainAllocationHandle" -> new MappedMemory(MappedMemory.Step.RETAIN);
      case "MemUnmap" -> new MappedMemory(MappedMemory.Step.UNMAP);
      case "MemRelease" -> new MappedMemory(MappedMemory.Step.RELEASE);
      // Only CUPTI tells their sizes.
      case "ArrayCreate",
          "Array3DCreate",
          "MipmappedArrayCreate",
          "MallocArray",
          "Malloc3D",
          "Malloc3DArray",
          "MallocMipmappedArray" ->
          new CudaFunction(CallKind.ALLOCATE, status);
      case "ArrayDestroy", "MipmappedArrayDestroy", "FreeArray", "FreeMipmappedArray" ->
          new CudaFunction(CallKind.RELEASE, status);
      case "ModuleLoad",
          "ModuleLoadData",
          "ModuleLoadDataEx",
          "ModuleLoadDataJIT",
          "ModuleLoadFatBinary",
          "LibraryLoadData",
          "LibraryLoadFromFile" ->
          new LoadModule();
      case "LinkAddData",
          "LinkAddFile",
          "LinkComplete",
          "GraphInstantiate",
          "GraphInstantiateWithFlags",
          "GraphInstantiateWithParams" ->
          new CudaFunction(CallKind.COMPILE, status);
      default -> contextHandlerOf(name, status);
    };
  }

  private static @Nullable CudaFunction contextHandlerOf(String name, Status status) {
    return switch (name) {
      case "CtxCreate",
          "CtxCreate_v3",
          "CtxCreate_v4",
          "GreenCtxCreate",
          "MemPrefetchAsync_v2",
          "LibraryUnload",
          "DevicePrimaryCtxRetain",
          "MemPrefetchAsync",
          "MemPrefetchBatchAsync",
          "MemDiscardBatchAsync",
          "MemDiscardAndPrefetchBatchAsync",
          "MemMapArrayAsync",
          "MemPoolCreate",
          "MemPoolTrimTo",
          "MemPoolDestroy",
          "DeviceGraphMemTrim",
          "FuncLoad",
          "InitDevice",
          "LaunchHostFunc",
          "GraphUpload",
          "ModuleUnload" ->
          new CudaFunction(CallKind.OTHER, status);
      case "CtxDestroy", "CtxDetach" -> new EndContext(EndContext.Way.NAMED);
      case "GreenCtxDestroy" -> new EndContext(EndContext.Way.GREEN);
      case "DevicePrimaryCtxRelease" -> new EndContext(EndContext.Way.RELEASE);
      case "DevicePrimaryCtxReset" -> new EndContext(EndContext.Way.RESET);
      case "DeviceReset", "ThreadExit" -> new EndContext(EndContext.Way.RUNTIME_RESET);
      default -> null;
    };
  }

  public static @Nullable Handler nvrtcHandlerOf(String function) {
    return switch (function) {
      case "nvrtcCreateProgram" -> Nvrtc.CREATE;
      case "nvrtcCompileProgram" -> Nvrtc.COMPILE;
      default -> null;
    };
  }

  public static @Nullable Handler libraryHandlerOf(String function) {
    return library(function, Status.LIBRARY);
  }

  /** The first cuBLAS interface returns results where the others return a status. */
  public static @Nullable Handler legacyBlasHandlerOf(String function) {
    return library(function, Status.NONE);
  }

  private static @Nullable Handler library(String function, Status status) {
    if (function.matches("cublas[GS]et(Vector|Matrix)(_64)?")) {
      // It copies between host and device, and returns when it is done.
      return new CudaFunction(CallKind.COPY, status) {
        @Override
        void before(GpuCall call, Cuda cuda) {
          call.record.blocking = true;
        }
      };
    }
    return IDLE.matcher(function).matches()
        ? null
        : new CudaFunction(
            SET_UP.matcher(function).matches() ? CallKind.OTHER : CallKind.LIBRARY, status);
  }
}
