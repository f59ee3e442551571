package dev.gpuagent.it.findings;

import static dev.gpuagent.it.findings.CudaShapes.handleOf;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** As {@link OpenClUploads}, through JCuda and past it. */
public final class CudaUploads {
  private static final int BYTES = 1 << 18;

  private final NativeLibrary driver = NativeLibrary.getInstance("libcuda.so.1");
  private final NativeLibrary runtime = NativeLibrary.getInstance("libcudart.so.12");
  private CudaDevice gpu;
  private CUdeviceptr place;

  private interface Round {
    void run(int round) throws ReflectiveOperationException;
  }

  private CudaUploads() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    CudaUploads program = new CudaUploads();
    call(program.driver, "cuInit", 0);
    program.gpu = new CudaDevice(0);
    program.throughJcuda();
    program.pastJcuda();
    cuCtxSynchronize();
  }

  private void throughJcuda() throws ReflectiveOperationException {
    Pointer pinned = new Pointer();
    cuMemAllocHost(pinned, BYTES);
    float[] floats = new float[BYTES / 4 + 100];
    Pointer array = Pointer.to(floats).withByteOffset(400);
    Pointer back = Pointer.to(new int[1]);
    each("pinned", round -> cuMemcpyHtoDAsync(place, pinned, BYTES, null));
    each(
        "array",
        round -> {
          floats[99]++;
          cuMemcpyHtoD(place, array, BYTES);
        });
    each(
        "array's end changes",
        round -> {
          floats[floats.length - 1]++;
          cuMemcpyHtoD(place, array, BYTES);
        });
    each("runtime", round -> cudaMemcpy(place, pinned, BYTES, cudaMemcpyHostToDevice));
    each("source not known", round -> cudaMemcpy(place, pinned, BYTES, cudaMemcpyDefault));
    each("small", round -> cuMemcpyHtoD(place, pinned, 60_000));
    each(
        "filled",
        round -> {
          cuMemcpyHtoD(place.withByteOffset(64), pinned, BYTES - 64);
          cuMemsetD32(place, 1, 17);
        });
    each(
        "filled beside",
        round -> {
          cuMemcpyHtoD(place.withByteOffset(64), pinned, BYTES - 64);
          cuMemsetD32(place, 1, 16);
        });
    each(
        "read back",
        round -> {
          cuMemcpyHtoD(place, pinned, BYTES);
          cuMemcpyDtoH(back, place.withByteOffset(8), 4);
        });
    each(
        "new buffer",
        round -> {
          cuMemcpyHtoD(place, pinned, BYTES);
          cuMemFree(place);
          cuMemAlloc(place, BYTES);
        });
  }

  private void pastJcuda() throws ReflectiveOperationException {
    Memory host = new Memory(BYTES);
    long bytes = BYTES;
    each("native", round -> call(driver, "cuMemcpyHtoD_v2", handleOf(place), host, bytes));
    each(
        "native runtime",
        round -> call(runtime, "cudaMemcpy", handleOf(place), host, bytes, cudaMemcpyHostToDevice));
    each(
        "native filled",
        round -> {
          call(driver, "cuMemcpyHtoD_v2", handleOf(place), host, bytes);
          call(runtime, "cudaMemset", handleOf(place), 1, 1L);
        });
    each(
        "native read back",
        round -> {
          call(driver, "cuMemcpyHtoD_v2", handleOf(place), host, bytes);
          call(runtime, "cudaMemcpy", new int[1], handleOf(place), 4L, 2);
        });

    // A capture takes a source that nobody may read yet: here all but its first page.
    NativeLibrary libc = NativeLibrary.getInstance("c");
    long shut = libc.getFunction("mmap").invokeLong(new Object[] {0L, bytes, 0, 0x22, -1, 0L});
    call(libc, "mprotect", shut, 4096L, 1);
    long stream = handleOf(gpu.stream());
    int relaxed = 2;
    call(driver, "cuStreamBeginCapture_v2", stream, relaxed);
    each(
        "unreadable",
        round -> call(driver, "cuMemcpyHtoDAsync_v2", handleOf(place), shut, bytes, stream));
    call(driver, "cuStreamEndCapture", stream, new long[1]);
  }

  private static void call(NativeLibrary library, String function, Object... arguments) {
    int status = library.getFunction(function).invokeInt(arguments);
    if (status != 0) {
      throw new IllegalStateException(function + " failed with " + status);
    }
  }

  @SuppressWarnings("try")
  private void each(String name, Round round) throws ReflectiveOperationException {
    place = gpu.allocate(BYTES);
    try (GpuRange range = GpuRange.open(name)) {
      for (int i = 0; i < OpenClUploads.ROUNDS; i++) {
        round.run(i);
      }
    }
  }
}
