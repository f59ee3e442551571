package dev.gpuagent.it.findings;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_NUM_REGS;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncGetAttribute;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import dev.gpuagent.it.programs.CudaDevice;
import java.lang.reflect.Field;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;

/**
 * Launches one kernel in two shapes, and prints what the driver says of each. With the argument
 * "native", it does so past JCuda.
 */
public final class CudaShapes {
  public static final int GRID = 1000;
  public static final int BYTES = 1 << 20;

  private CudaShapes() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    boolean past = arguments.length > 0;
    NativeLibrary driver = past ? NativeLibrary.getInstance("libcuda.so.1") : null;
    if (past) {
      driver.getFunction("cuInit").invokeInt(new Object[] {0});
    }
    CudaDevice gpu = new CudaDevice(0);
    CUfunction kernel = gpu.kernel("indexed");
    CUdeviceptr data = gpu.allocate(BYTES);
    cuMemsetD8(data, (byte) 0, BYTES);
    Pointer parameters = Pointer.to(Pointer.to(data));
    Memory words = new Memory(16);
    words.setLong(8, handleOf(data));
    words.setPointer(0, words.share(8));
    for (int i = 0; i < 3; i++) {
      if (past) {
        Object[] narrow = {handleOf(kernel), GRID, 2, 1, 16, 6, 1, 0, null, words, null};
        Object[] hungry = {handleOf(kernel), GRID, 1, 1, 128, 1, 1, 40_000, null, words, null};
        // @native-narrow
        driver.getFunction("cuLaunchKernel").invokeInt(narrow);
        // @native-hungry
        driver.getFunction("cuLaunchKernel").invokeInt(hungry);
      } else {
        // @narrow
        cuLaunchKernel(kernel, GRID, 2, 1, 16, 6, 1, 0, null, parameters, null);
        // @hungry
        cuLaunchKernel(kernel, GRID, 1, 1, 128, 1, 1, 40_000, null, parameters, null);
      }
    }
    cuCtxSynchronize();
    int[] value = new int[1];
    cuOccupancyMaxActiveBlocksPerMultiprocessor(value, kernel, 96, 0);
    System.out.println("narrow " + value[0]);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(value, kernel, 128, 40_000);
    System.out.println("hungry " + value[0]);
    cuFuncGetAttribute(value, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel);
    System.out.println("registers " + value[0]);
    cuFuncGetAttribute(value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
    System.out.println("shared " + value[0]);
    cuFuncGetAttribute(value, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel);
    System.out.println("local " + value[0]);
    cuDeviceGetAttribute(value, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu.device);
    System.out.println("multiprocessors " + value[0]);
    cuDeviceGetAttribute(value, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, gpu.device);
    System.out.println("threads " + value[0]);
  }

  static long handleOf(NativePointerObject object) throws ReflectiveOperationException {
    Field handle = NativePointerObject.class.getDeclaredField("nativePointer");
    handle.setAccessible(true);
    return handle.getLong(object);
  }
}
