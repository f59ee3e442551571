package dev.gpuagent.backends.opencl;

import static dev.gpuagent.backends.opencl.ClFunction.Entry.extension;
import static dev.gpuagent.backends.opencl.Extent.bytes;
import static dev.gpuagent.instrumentation.calls.Input.integer;
import static dev.gpuagent.model.CallKind.COPY;
import static dev.gpuagent.model.CallKind.FILL;
import static dev.gpuagent.model.CallKind.LIBRARY;
import static dev.gpuagent.model.CallKind.OTHER;

import dev.gpuagent.backends.opencl.ClFunction.Returns;
import dev.gpuagent.backends.opencl.ClFunction.Role;
import dev.gpuagent.model.MemoryKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The functions of extensions that are intercepted, which a program gets as pointers. */
final class ExtensionCalls {
  static final List<ClFunction> ALL =
      List.of(
          new Enqueue(extension("clEnqueueCommandBufferKHR", 6), LIBRARY, Extent.NONE),
          new ClFunction(
              extension("clCreateCommandBufferKHR", 4),
              OTHER,
              Role.CREATE_COMMANDS,
              Returns.HANDLE_AND_STATUS,
              List.of()),
          new ClFunction(extension("clCommandNDRangeKernelKHR", 12), OTHER, Role.ADD_KERNEL),
          new ClFunction(extension("clFinalizeCommandBufferKHR", 1), OTHER, Role.FINALIZE_COMMANDS),
          new ClFunction(extension("clRetainCommandBufferKHR", 1), OTHER, Role.RETAIN_COMMANDS),
          new ClFunction(extension("clReleaseCommandBufferKHR", 1), OTHER, Role.RELEASE_COMMANDS),
          new Enqueue(extension("clEnqueueMemcpyINTEL", 8), COPY, bytes(4), integer(1)),
          new Enqueue(extension("clEnqueueMemFillINTEL", 8), FILL, bytes(4)),
          new Enqueue(extension("clEnqueueMemsetINTEL", 7), FILL, bytes(3)),
          new Enqueue(extension("clEnqueueMigrateMemINTEL", 7), OTHER, bytes(2)),
          new Enqueue(extension("clEnqueueMemAdviseINTEL", 7), OTHER, Extent.NONE),
          MemoryCall.allocateUnified(extension("clDeviceMemAllocINTEL", 6), MemoryKind.DEVICE),
          MemoryCall.allocateUnified(extension("clSharedMemAllocINTEL", 6), MemoryKind.MANAGED),
          MemoryCall.allocateOnHost(extension("clHostMemAllocINTEL", 5)),
          MemoryCall.createBuffer(extension("clCreateBufferWithPropertiesINTEL", 6), 3),
          MemoryCall.release(extension("clMemFreeINTEL", 2), Returns.STATUS, 1),
          MemoryCall.release(extension("clMemBlockingFreeINTEL", 2), Returns.STATUS, 1));

  /**
   * Their names promise work, but none is missed. The first kind only adds to a command buffer,
   * whose run is timed, and its parameters differ between versions. The second only orders
   * commands.
   */
  static final List<String> PASSED_ON =
      List.of(
          "clCommandBarrierWithWaitListKHR",
          "clCommandCopyBufferKHR",
          "clCommandCopyBufferRectKHR",
          "clCommandCopyBufferToImageKHR",
          "clCommandCopyImageKHR",
          "clCommandCopyImageToBufferKHR",
          "clCommandFillBufferKHR",
          "clCommandFillImageKHR",
          "clCommandSVMMemcpyKHR",
          "clCommandSVMMemFillKHR",
          "clEnqueueSignalSemaphoresKHR",
          "clEnqueueWaitSemaphoresKHR");

  private ExtensionCalls() {}

  static @Nullable ClFunction named(String name) {
    for (ClFunction function : ALL) {
      if (function.entry.name().equals(name)) {
        return function;
      }
    }
    return null;
  }

  /** Whether a call that its stub has only passed on may have run work that nothing recorded. */
  static boolean mayHideWork(String name) {
    ClFunction known = OpenClCalls.handlerOf(name);
    if (known != null) {
      // For one that has a slot, loaders give a function that passes the hook there.
      return known.causesWork() && known.entry.slot() == ClFunction.Entry.NO_SLOT;
    }
    return (name.startsWith("clEnqueue") || name.startsWith("clCommand"))
        && !PASSED_ON.contains(name);
  }
}
