package dev.gpuagent.it.natives;

import com.jogamp.opencl.CLBuffer;
import com.jogamp.opencl.CLCommandQueue;
import com.jogamp.opencl.CLContext;
import com.jogamp.opencl.CLKernel;
import dev.gpuagent.api.GpuRange;
import java.nio.IntBuffer;

/** OpenCL through JogAmp's JOCL. */
public final class WithJogAmp {
  public static void main(String[] arguments) {
    CLContext context = CLContext.create();
    CLCommandQueue queue = context.getDevices()[0].createCommandQueue();
    CLBuffer<IntBuffer> data = context.createIntBuffer(1);
    CLKernel add = context.createProgram(Stage.SOURCE).build().createCLKernel("add").putArg(data);
    queue.putWriteBuffer(data, true);
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      queue.put1DRangeKernel(add, 0, 1, 0);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        queue.put1DRangeKernel(add, 0, 1, 0);
      }
    }
    queue.putReadBuffer(data, true);
    System.out.println("result " + data.getBuffer().get(0));
  }
}
