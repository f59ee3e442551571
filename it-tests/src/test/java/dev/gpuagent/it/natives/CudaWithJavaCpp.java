package dev.gpuagent.it.natives;

import dev.gpuagent.api.GpuRange;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.PointerPointer;

/** CUDA's driver API through JavaCPP. */
public final class CudaWithJavaCpp {
  private static final PointerPointer<?> NONE = null;

  public static void main(String[] arguments) {
    int early = cudart.cuMemAlloc(new long[1], 64);
    cudart.cuInit(0);
    CUctx_st context = new CUctx_st();
    cudart.cuCtxCreate(context, 0, 0);
    CUmod_st module = new CUmod_st();
    cudart.cuModuleLoadData(module, new BytePointer("any"));
    CUfunc_st nothing = new CUfunc_st();
    cudart.cuModuleGetFunction(nothing, module, "nothing");
    Stage.awaitStart();
    long[] memory = new long[1];
    cudart.cuMemAlloc(memory, 4);
    IntPointer host = new IntPointer(1).put(Stage.FIRST + Stage.SECOND);
    // @upload
    cudart.cuMemcpyHtoD(memory[0], host, 4);
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      cudart.cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, null, NONE, NONE);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        cudart.cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, null, NONE, NONE);
      }
    }
    // @failing
    cudart.cuLaunchKernel(nothing, 0, 0, 0, 0, 0, 0, 0, null, NONE, NONE);
    cudart.cuMemcpyDtoH(host.put(0), memory[0], 4);
    cudart.cuMemFree(memory[0]);
    cudart.cuCtxDestroy(context);
    System.out.println("before cuInit " + early + "\nresult " + host.get());
  }
}
