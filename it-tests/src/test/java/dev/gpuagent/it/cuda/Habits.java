package dev.gpuagent.it.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.it.programs.CudaDevice;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemorytype;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.cuda.CU;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryUtil;

/** What NVIDIA's documents allow a program to do. The argument chooses one. */
public final class Habits {
  public static void main(String[] arguments) throws ReflectiveOperationException {
    Habits.class.getDeclaredMethod(arguments[0]).invoke(null);
  }

  static void otherClientFirst() {
    System.load(new File("libother.so").getAbsolutePath());
    startOtherClient();
    launchSlowly(new CudaDevice(0), 100);
    System.out.println(kernelsOfOtherClient());
  }

  static void otherClientLater() {
    CudaDevice gpu = new CudaDevice(0);
    launchSlowly(gpu, 20);
    System.load(new File("libother.so").getAbsolutePath());
    startOtherClient();
    launchSlowly(gpu, 80);
    System.out.println(kernelsOfOtherClient());
  }

  /** Answers each line of its input. */
  static void takesTurns() {
    CudaDevice gpu = new CudaDevice(0);
    System.load(new File("libother.so").getAbsolutePath());
    System.out.println("ready");
    for (Scanner input = new Scanner(System.in, UTF_8); input.hasNextLine(); ) {
      boolean launches = input.nextLine().equals("launch");
      launchSlowly(gpu, launches ? 5 : 0);
      System.out.println(launches ? 0 : toggleSubscription());
    }
  }

  static void frameworkWithItsOwnCupti() throws IOException {
    launchSlowly(new CudaDevice(0), 1);
    System.load(new File("libother.so").getAbsolutePath());
    System.out.println(
        Files.readString(Path.of("/proc/self/maps"))
            .contains(new File("own/libcupti.so.12").getAbsolutePath()));
  }

  static void releasesWhatOthersHold() {
    CudaDevice gpu = new CudaDevice(0);
    JCudaDriver.cuDevicePrimaryCtxRetain(new CUcontext(), gpu.device);
    spin(gpu, 1_500_000_000);
    JCudaDriver.cuDevicePrimaryCtxRelease(gpu.device);
    JCudaDriver.cuCtxSynchronize();
    JCudaDriver.cuDevicePrimaryCtxRelease(gpu.device);
    LockSupport.parkNanos(200_000_000);
  }

  static void polls() {
    spin(new CudaDevice(0), 300_000_000);
    JCudaDriver.setExceptionsEnabled(false);
    while (JCudaDriver.cuStreamQuery(null) != 0) {
      LockSupport.parkNanos(100_000);
    }
  }

  static void copies() {
    CudaDevice gpu = new CudaDevice(0);
    CUdeviceptr one = gpu.allocate(64);
    CUdeviceptr other = gpu.allocate(64);
    Pointer host = Pointer.to(ByteBuffer.allocateDirect(64));
    JCuda.cudaMemcpy(one, host, 4, cudaMemcpyKind.cudaMemcpyDefault);
    JCudaDriver.cuMemcpy(other, one, 8);
    CUDA_MEMCPY2D rows = new CUDA_MEMCPY2D();
    rows.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
    rows.srcDevice = one;
    rows.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
    rows.dstHost = host;
    rows.srcPitch = rows.dstPitch = rows.WidthInBytes = 6;
    rows.Height = 2;
    JCudaDriver.cuMemcpy2D(rows);
    JCublas2.cublasSetVector(4, 4, host, 1, one, 1);
    JCudaDriver.cuCtxSynchronize();
  }

  /**
   * LWJGL can give each thread a default stream of its own, so the two kernels run side by side.
   */
  static void twoThreadsOfLwjgl() throws InterruptedException {
    Configuration.CUDA_API_PER_THREAD_DEFAULT_STREAM.set(true);
    PointerBuffer made = BufferUtils.createPointerBuffer(1);
    CU.cuInit(0);
    CU.cuCtxCreate(made, 0, 0);
    long context = made.get(0);
    CU.cuModuleLoadData(made, MemoryUtil.memASCII("any"));
    CU.cuModuleGetFunction(made, made.get(0), "long");
    Runnable launch =
        () -> {
          CU.cuCtxSetCurrent(context);
          CU.cuLaunchKernel(made.get(0), 1, 1, 1, 1, 1, 1, 0, 0, null, null);
        };
    Thread other = new Thread(launch);
    other.start();
    other.join();
    launch.run();
    CU.cuCtxSynchronize();
  }

  private static void spin(CudaDevice gpu, long nanoseconds) {
    JCudaDriver.cuLaunchKernel(
        gpu.kernel("spin"), 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(nanoseconds), null);
  }

  private static void launchSlowly(CudaDevice gpu, int times) {
    for (int i = 0; i < times; i++) {
      spin(gpu, 20_000_000);
      JCudaDriver.cuCtxSynchronize();
    }
  }

  private static native int toggleSubscription();

  private static native void startOtherClient();

  private static native int kernelsOfOtherClient();
}
