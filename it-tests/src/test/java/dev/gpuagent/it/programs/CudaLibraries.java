package dev.gpuagent.it.programs;

import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** Compiles with NVRTC and multiplies with cuBLAS. */
public final class CudaLibraries {
  public static void main(String[] arguments) {
    CudaDevice gpu = new CudaDevice(0);
    JNvrtc.setExceptionsEnabled(true);
    nvrtcProgram program = new nvrtcProgram();
    JNvrtc.nvrtcCreateProgram(program, "__global__ void empty() {}", null, 0, null, null);
    // @compile
    JNvrtc.nvrtcCompileProgram(program, 0, null);

    JCublas2.setExceptionsEnabled(true);
    cublasHandle blas = new cublasHandle();
    // @create
    JCublas2.cublasCreate(blas);
    Pointer matrix = gpu.allocate(64);
    Pointer one = Pointer.to(new float[] {1});
    // @upload
    JCublas2.cublasSetVector(16, 4, Pointer.to(new float[16]), 1, matrix, 1);
    for (int i = 0; i < 9; i++) {
      // @gemm
      JCublas2.cublasSgemm(blas, 0, 0, 4, 4, 4, one, matrix, 4, matrix, 4, one, matrix, 4);
    }
    jcuda.driver.JCudaDriver.cuCtxSynchronize();
  }
}
