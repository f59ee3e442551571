package dev.gpuagent.it.programs;

import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyPeer;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;

import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUarray;
import jcuda.driver.CUarray_format;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemAttach_flags;

/** Copies among all kinds of memory and between two devices. Each copy has a size of its own. */
public final class CudaMemories {
  public static void main(String[] arguments) {
    CudaDevice second = new CudaDevice(1);
    CUdeviceptr far = second.allocate(4096);
    cuLaunchKernel(second.kernel("on_second"), 1, 1, 1, 1, 1, 1, 0, null, null, null);
    cuCtxSynchronize();
    CudaDevice first = new CudaDevice(0);
    CUdeviceptr near = first.allocate(4096);
    cuLaunchKernel(first.kernel("on_first"), 2, 3, 4, 8, 4, 2, 256, null, null, null);

    Pointer pinned = new Pointer();
    cuMemAllocHost(pinned, 4096);
    CUdeviceptr managed = new CUdeviceptr();
    cuMemAllocManaged(managed, 4096, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL);
    cuMemcpyHtoD(near, Pointer.to(new byte[4]), 4);
    cuMemcpyHtoD(managed, pinned, 8);
    cuMemcpyDtoA(array(), 0, near, 12);
    cuMemcpyDtoD(global(first, "plain"), global(first, "shared"), 16);
    cuMemcpyDtoH(pinned, global(first, "odd"), 20);
    cuMemcpyPeer(far, second.context, near, first.context, 24);
    cuCtxSynchronize();
    cuMemFree(managed);
    System.out.println(first.uuid() + "\n" + second.uuid());
  }

  private static CUarray array() {
    CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
    shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    shape.Width = 64;
    CUarray array = new CUarray();
    cuArrayCreate(array, shape);
    return array;
  }

  private static CUdeviceptr global(CudaDevice gpu, String name) {
    CUdeviceptr address = new CUdeviceptr();
    cuModuleGetGlobal(address, new long[1], gpu.module, name);
    return address;
  }
}
