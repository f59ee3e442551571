package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Downcalls.text;
import static dev.gpuagent.it.natives.Downcalls.words;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.api.GpuRange;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** CUDA's driver API through the JDK's FFM API. With an argument, it times its launches. */
public final class CudaWithFfm {
  private static final Downcalls CUDA = new Downcalls("libcuda.so.1");

  public static void main(String[] arguments) throws Throwable {
    MemorySegment out = words(0);
    int early = (int) CUDA.call("cuMemAlloc_v2", out.address(), 64);
    CUDA.call("cuInit", 0);
    CUDA.call("cuCtxCreate_v2", out.address(), 0, 0);
    long context = out.get(JAVA_LONG, 0);
    try (InputStream ptx = Stage.class.getResourceAsStream("../programs/kernels.ptx")) {
      CUDA.call("cuModuleLoadData", out.address(), text(new String(ptx.readAllBytes(), UTF_8)));
    }
    CUDA.call("cuModuleGetFunction", out.address(), out.get(JAVA_LONG, 0), text("nothing"));
    MethodHandle launch =
        MethodHandles.insertArguments(
                MethodHandles.insertArguments(
                    CUDA.handle("cuLaunchKernel", 11), 2, 1, 1, 1, 1, 1, 0, 0, 0, 0),
                0,
                out.get(JAVA_LONG, 0))
            .asType(MethodType.methodType(void.class, long.class));
    if (arguments.length > 0) {
      time(launch);
      return;
    }
    Stage.awaitStart();
    CUDA.call("cuMemAlloc_v2", out.address(), 4);
    long memory = out.get(JAVA_LONG, 0);
    MethodHandle upload = CUDA.handle("cuMemcpyHtoD_v2", 3);
    // @upload
    upload.invoke(memory, words(Stage.FIRST + Stage.SECOND).address(), 4);
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      launch.invokeExact(1L);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        launch.invokeExact(1L);
      }
    }
    // @failing
    launch.invokeExact(0L);
    CUDA.call("cuMemcpyDtoH_v2", out.address(), memory, 4);
    CUDA.call("cuMemFree_v2", memory);
    CUDA.call("cuCtxDestroy_v2", context);
    System.out.println("before cuInit " + early + "\nresult " + out.get(JAVA_INT, 0));
  }

  /** The median of many bursts, each short of a full queue. */
  private static void time(MethodHandle launch) throws Throwable {
    MethodHandle wait = CUDA.handle("cuCtxSynchronize", 0);
    double[] bursts = new double[600];
    for (int burst = 0; burst < bursts.length; burst++) {
      long start = System.nanoTime();
      for (int i = 0; i < 256; i++) {
        launch.invokeExact(1L);
      }
      bursts[burst] = (System.nanoTime() - start) / 256.0;
      wait.invoke();
    }
    double[] warm = Arrays.stream(bursts).skip(bursts.length / 2).sorted().toArray();
    System.out.println(
        "median_ns " + warm[warm.length / 2] + "\np90_ns " + warm[warm.length * 9 / 10]);
  }
}
