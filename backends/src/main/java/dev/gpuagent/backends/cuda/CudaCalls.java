package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.CallKind;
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

  /** The driver and the runtime name their functions alike but for the prefix. */
  public static @Nullable Handler handlerOf(String function) {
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
          runtime ? new Plain(CallKind.LAUNCH, status) : Launch.KERNEL;
      case "LaunchKernelEx" -> Launch.CONFIGURED;
      case "Launch", "LaunchGrid" -> Launch.LEGACY;
      case "LaunchGridAsync" -> Launch.LEGACY_ON_STREAM;
      case "GraphLaunch" -> runtime ? new Plain(CallKind.LIBRARY, status) : Launch.GRAPH;
      case "LaunchCooperativeKernelMultiDevice" -> new Plain(CallKind.LIBRARY, status);
      case "CtxSynchronize",
          "DeviceSynchronize",
          "ThreadSynchronize",
          "StreamSynchronize",
          "EventSynchronize" ->
          new Plain(CallKind.WAIT, status);
      default -> resourceHandlerOf(name, status);
    };
  }

  private static @Nullable Handler resourceHandlerOf(String name, Status status) {
    return switch (name) {
      case "MemAlloc",
          "MemAllocManaged",
          "MemAllocAsync",
          "MemAllocFromPoolAsync",
          "Malloc",
          "MallocAsync",
          "MallocFromPoolAsync",
          "MallocManaged" ->
          new Allocate(Allocate.Size.BYTES, status);
      case "MemAllocPitch", "MallocPitch" -> new Allocate(Allocate.Size.PITCHED, status);
      case "MemFree", "MemFreeAsync", "Free", "FreeAsync" -> new Free(status);
      case "MemAllocHost",
          "MemHostAlloc",
          "MemHostRegister",
          "MallocHost",
          "HostAlloc",
          "HostRegister",
          "ArrayCreate",
          "Array3DCreate",
          "MipmappedArrayCreate",
          "MemCreate",
          "MallocArray",
          "Malloc3D",
          "Malloc3DArray",
          "MallocMipmappedArray" ->
          new Plain(CallKind.ALLOCATE, status);
      case "MemFreeHost",
          "MemHostUnregister",
          "FreeHost",
          "HostUnregister",
          "ArrayDestroy",
          "MipmappedArrayDestroy",
          "MemRelease",
          "FreeArray",
          "FreeMipmappedArray" ->
          new Plain(CallKind.RELEASE, status);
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
          new Plain(CallKind.COMPILE, status);
      case "ModuleGetFunction", "LibraryGetKernel" -> new NameFunction();
      case "CtxCreate",
          "CtxCreate_v3",
          "CtxCreate_v4",
          "GreenCtxCreate",
          "MemPrefetchAsync_v2",
          "LibraryUnload",
          "DevicePrimaryCtxRetain",
          "MemPrefetchAsync",
          "GraphUpload",
          "ModuleUnload" ->
          new Plain(CallKind.OTHER, status);
      case "CtxDestroy", "CtxDetach" -> EndContext.NAMED;
      case "GreenCtxDestroy" -> EndContext.GREEN;
      case "DevicePrimaryCtxRelease" -> EndContext.RELEASE;
      case "DevicePrimaryCtxReset" -> EndContext.RESET;
      case "DeviceReset", "ThreadExit" -> EndContext.RUNTIME_RESET;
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
      return new HostCopy(status);
    }
    return IDLE.matcher(function).matches()
        ? null
        : new Plain(SET_UP.matcher(function).matches() ? CallKind.OTHER : CallKind.LIBRARY, status);
  }
}
