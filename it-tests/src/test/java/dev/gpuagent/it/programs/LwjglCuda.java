package dev.gpuagent.it.programs;

import static org.lwjgl.cuda.CU.cuCtxCreate;
import static org.lwjgl.cuda.CU.cuCtxDestroy;
import static org.lwjgl.cuda.CU.cuInit;
import static org.lwjgl.cuda.CU.cuLaunchKernel;
import static org.lwjgl.cuda.CU.cuMemAlloc;
import static org.lwjgl.cuda.CU.cuMemcpyDtoH;
import static org.lwjgl.cuda.CU.cuMemcpyHtoD;
import static org.lwjgl.cuda.CU.cuMemsetD8;
import static org.lwjgl.cuda.CU.cuModuleGetFunction;
import static org.lwjgl.cuda.CU.cuModuleLoadData;

import java.io.IOException;
import java.nio.IntBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryUtil;

/** CUDA through LWJGL. It waits for a line of input between its set-up and its work. */
public final class LwjglCuda {
  public static void main(String[] arguments) throws IOException {
    PointerBuffer made = BufferUtils.createPointerBuffer(1);
    cuInit(0);
    cuCtxCreate(made, 0, 0);
    long context = made.get(0);
    cuModuleLoadData(made, MemoryUtil.memASCII("any"));
    cuModuleGetFunction(made, made.get(0), "blur");
    long blur = made.get(0);
    cuMemAlloc(made, 64);
    long memory = made.get(0);
    System.out.println("ready");
    System.in.read();

    IntBuffer host = BufferUtils.createIntBuffer(16);
    // @upload
    cuMemcpyHtoD(memory, host);
    // @fill
    cuMemsetD8(memory, (byte) 1, 32);
    for (int i = 0; i < 40; i++) {
      // @launch
      cuLaunchKernel(blur, 2, 1, 1, 32, 1, 1, 0, 0, null, null);
    }
    // @failing
    int status = cuLaunchKernel(blur, 0, 0, 0, 0, 0, 0, 0, 0, null, null);
    // @back
    cuMemcpyDtoH(host, memory);
    System.out.println(status + " " + host.get(0) + " " + cuCtxDestroy(context));
  }
}
