package dev.gpuagent.it.natives;

import static dev.gpuagent.it.programs.binding.Lwjgl.words;
import static org.lwjgl.opencl.INTELUnifiedSharedMemory.nclDeviceMemAllocINTEL;
import static org.lwjgl.opencl.INTELUnifiedSharedMemory.nclEnqueueMemcpyINTEL;
import static org.lwjgl.opencl.KHRCommandBuffer.nclCommandNDRangeKernelKHR;
import static org.lwjgl.opencl.KHRCommandBuffer.nclEnqueueCommandBufferKHR;

import dev.gpuagent.it.programs.binding.Lwjgl;
import java.nio.IntBuffer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL12;
import org.lwjgl.opencl.KHRCommandBuffer;
import org.lwjgl.system.JNI;

/** LWJGL has looked every function up by the time that this is ready. */
public final class LwjglExtensions {
  public static void main(String[] arguments) {
    Lwjgl cl = new Lwjgl();
    long queue = cl.queue(0);
    long data = cl.buffer(1);
    long add = cl.kernel("add", data, 1);
    PointerBuffer one = words(1);
    Stage.awaitStart();
    long commands = KHRCommandBuffer.clCreateCommandBufferKHR(words(queue), null, (IntBuffer) null);
    for (int i = 0; i < 2; i++) {
      nclCommandNDRangeKernelKHR(commands, 0, 0, add, 1, 0, one.address(), 0, 0, 0, 0, 0);
    }
    KHRCommandBuffer.clFinalizeCommandBufferKHR(commands);
    // @run
    nclEnqueueCommandBufferKHR(0, 0, commands, 0, 0, 0);
    long memory = nclDeviceMemAllocINTEL(cl.context, cl.device, 0, 4096, 0, 0);
    // @copy
    nclEnqueueMemcpyINTEL(queue, 1, memory, one.address(), 8, 0, 0, 0);
    if (arguments.length > 0) {
      PointerBuffer platform = words(0);
      CL10.clGetDeviceInfo(cl.device, CL10.CL_DEVICE_PLATFORM, platform, null);
      long unknown = CL12.clGetExtensionFunctionAddressForPlatform(platform.get(0), arguments[0]);
      // With no queue, it fails at once.
      JNI.callPI(0L, unknown);
    }
    System.out.println("result " + cl.first(queue, data));
  }
}
