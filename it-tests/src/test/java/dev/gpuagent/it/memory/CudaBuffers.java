package dev.gpuagent.it.memory;

import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuArrayDestroy;
import static jcuda.driver.JCudaDriver.cuMemAddressReserve;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemCreate;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemMap;
import static jcuda.driver.JCudaDriver.cuMemRelease;
import static jcuda.driver.JCudaDriver.cuMemUnmap;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUarray;
import jcuda.driver.CUarray_format;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmemAllocationType;
import jcuda.driver.CUmemGenericAllocationHandle;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemLocationType;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** Each line holds three buffers of a size of its own, frees two, and keeps one. */
public final class CudaBuffers {
  static final int MIB = 1 << 20;

  private static final List<Object> KEPT = new ArrayList<>();

  private final CudaDevice gpu = new CudaDevice(0);
  private final CUstream stream = gpu.stream();

  public static void main(String[] arguments) {
    CudaBuffers program = new CudaBuffers();
    try (GpuRange range = GpuRange.open("load")) {
      cycle(program::plain, JCudaDriver::cuMemFree);
      try (GpuRange inner = GpuRange.open("inner")) {
        cycle(program::managed, JCudaDriver::cuMemFree);
        cycle(program::pitched, JCudaDriver::cuMemFree);
      }
    }
    cycle(program::pinned, JCudaDriver::cuMemFreeHost);
    cycle(program::registered, JCudaDriver::cuMemHostUnregister);
    cycle(program::ordered, memory -> JCudaDriver.cuMemFreeAsync(memory, program.stream));
    cycle(program::array, array -> cuArrayDestroy(array));
    cycle(program::mapped, start -> cuMemUnmap(start, 16L * MIB));
    JCudaDriver.cuLaunchKernel(
        program.gpu.kernel("nothing"), 1, 1, 1, 1, 1, 1, 0, null, null, null);
    JCudaDriver.cuCtxSynchronize();
  }

  private static <T> void cycle(Supplier<T> allocate, Consumer<T> free) {
    List<T> held = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      held.add(allocate.get());
    }
    held.subList(0, 2).forEach(free);
  }

  private CUdeviceptr plain() {
    CUdeviceptr memory = new CUdeviceptr();
    // @plain
    cuMemAlloc(memory, MIB);
    return memory;
  }

  private CUdeviceptr managed() {
    CUdeviceptr memory = new CUdeviceptr();
    // @managed
    cuMemAllocManaged(memory, 2 * MIB, 1);
    return memory;
  }

  private CUdeviceptr pitched() {
    CUdeviceptr memory = new CUdeviceptr();
    // @pitched
    cuMemAllocPitch(memory, new long[1], 1000, 3 * 1024, 4);
    return memory;
  }

  private Pointer pinned() {
    Pointer memory = new Pointer();
    // @pinned
    cuMemAllocHost(memory, 4 * MIB);
    return memory;
  }

  private Pointer registered() {
    Pointer memory = Pointer.to(ByteBuffer.allocateDirect(5 * MIB + 8192));
    KEPT.add(memory);
    // @registered
    cuMemHostRegister(memory, 5 * MIB, 0);
    return memory;
  }

  private CUdeviceptr ordered() {
    CUdeviceptr memory = new CUdeviceptr();
    // @ordered
    cuMemAllocAsync(memory, 6 * MIB, stream);
    return memory;
  }

  private CUarray array() {
    CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
    shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    shape.Width = 1024;
    shape.Height = 7 * 256;
    CUarray array = new CUarray();
    // @array
    cuArrayCreate(array, shape);
    return array;
  }

  /** It is mapped twice and released at once, so that it lasts until both mappings are gone. */
  private CUdeviceptr mapped() {
    CUmemAllocationProp properties = new CUmemAllocationProp();
    properties.type = CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = new CUmemLocation();
    properties.location.type = CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemGenericAllocationHandle handle = new CUmemGenericAllocationHandle();
    // @mapped
    cuMemCreate(handle, 8 * MIB, properties, 0);
    CUdeviceptr start = new CUdeviceptr();
    cuMemAddressReserve(start, 16 * MIB, 0, new CUdeviceptr(), 0);
    cuMemMap(start, 8 * MIB, 0, handle, 0);
    cuMemMap(start.withByteOffset(8 * MIB), 8 * MIB, 0, handle, 0);
    cuMemRelease(handle);
    return start;
  }
}
