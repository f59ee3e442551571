package dev.gpuagent.it.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetUuid;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/** A context with the kernels of kernels.cu, on a real GPU or on the stand-in. */
public final class CudaDevice {
  public final CUcontext context = new CUcontext();
  public final CUdevice device = new CUdevice();
  public final CUmodule module = new CUmodule();

  public CudaDevice(int ordinal) {
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    cuDeviceGet(device, ordinal);
    cuDevicePrimaryCtxRetain(context, device);
    cuCtxSetCurrent(context);
    try (InputStream in = CudaDevice.class.getResourceAsStream("kernels.ptx")) {
      cuModuleLoadData(module, new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public CUfunction kernel(String name) {
    CUfunction function = new CUfunction();
    cuModuleGetFunction(function, module, name);
    return function;
  }

  public CUdeviceptr allocate(long bytes) {
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAlloc(memory, bytes);
    return memory;
  }

  public CUstream stream() {
    CUstream stream = new CUstream();
    cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    return stream;
  }

  public UUID uuid() {
    CUuuid uuid = new CUuuid();
    cuDeviceGetUuid(uuid, device);
    ByteBuffer bytes = ByteBuffer.wrap(uuid.bytes);
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  public static Pointer spinFor(long nanoseconds) {
    return Pointer.to(Pointer.to(new long[] {nanoseconds}));
  }

  /** Launches as native code would, past the wrapper that the agent intercepts. */
  public static void launchUnseen(CUfunction function) {
    try {
      int status =
          (int)
              Unseen.LAUNCH.invokeExact(
                  function, 1, 1, 1, 1, 1, 1, 0, (CUstream) null, (Pointer) null, (Pointer) null);
      if (status != 0) {
        throw new IllegalStateException("launch failed: " + status);
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Unseen {
    static final MethodHandle LAUNCH = find();

    private static MethodHandle find() {
      Method launch =
          Arrays.stream(JCudaDriver.class.getDeclaredMethods())
              .filter(method -> method.getName().equals("cuLaunchKernelNative"))
              .findFirst()
              .orElseThrow();
      launch.setAccessible(true);
      try {
        return MethodHandles.lookup().unreflect(launch);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
