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

/** CUDA's runtime API through the JDK's FFM API. The argument is the library's file. */
public final class CudartWithFfm {
  /** A dim3 of ones takes two words: this, and 1. */
  private static final long ONE_BY_ONE = 1L << 32 | 1;

  private static final long INFER_DIRECTION = 4;
  private static final MemorySegment OUT = words(0);

  private final Downcalls runtime;
  private final long code;
  private final long kernel;
  private final long stream;

  private CudartWithFfm(String file) throws Throwable {
    runtime = new Downcalls(file);
    try (InputStream ptx = Stage.class.getResourceAsStream("../programs/kernels.ptx")) {
      code = text(new String(ptx.readAllBytes(), UTF_8));
    }
    long library = make("cudaLibraryLoadData", code, 0, 0, 0, 0, 0, 0);
    kernel = make("cudaLibraryGetKernel", library, text("nothing"));
    stream = make("cudaStreamCreate");
  }

  public static void main(String[] arguments) throws Throwable {
    CudartWithFfm program = new CudartWithFfm(arguments[0]);
    Stage.awaitStart();
    program.launch();
    program.replay();
    program.allocateFromAPool();
    program.copyABatch();
    int result = program.roundTrip();
    program.call("cudaDeviceReset");
    System.out.println("result " + result);
  }

  private void launch() throws Throwable {
    MethodHandle plain = runtime.handle("cudaLaunchKernel", 8);
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      plain.invoke(kernel, ONE_BY_ONE, 1, ONE_BY_ONE, 1, 0, 0, stream);
    }
    MethodHandle extended = runtime.handle("cudaLaunchKernelExC", 3);
    long configuration = words(ONE_BY_ONE, ONE_BY_ONE, ONE_BY_ONE, 0, stream, 0, 0).address();
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        extended.invoke(configuration, kernel, 0);
      }
    }
    // @failing
    plain.invoke(kernel, 0, 0, 0, 0, 0, 0, stream);
    Downcalls driver = new Downcalls("libcuda.so.1");
    driver.call("cuModuleLoadData", OUT.address(), code);
    driver.call("cuModuleGetFunction", OUT.address(), OUT.get(JAVA_LONG, 0), text("nothing"));
    // @driver
    driver.handle("cuLaunchKernelEx", 4).invoke(configuration, OUT.get(JAVA_LONG, 0), 0, 0);
    long event = make("cudaEventCreate");
    call("cudaEventRecord", event, stream);
    call("cudaEventSynchronize", event);
  }

  private void replay() throws Throwable {
    call("cudaStreamBeginCapture", stream, 0);
    call("cudaLaunchKernel", kernel, ONE_BY_ONE, 1, ONE_BY_ONE, 1, 0, 0, stream);
    call("cudaStreamEndCapture", stream, OUT.address());
    long graph = make("cudaGraphInstantiate", OUT.get(JAVA_LONG, 0), 0);
    for (int i = 0; i < 5; i++) {
      // @graph
      runtime.handle("cudaGraphLaunch", 2).invoke(graph, stream);
    }
  }

  private void allocateFromAPool() throws Throwable {
    long memory =
        make("cudaMallocFromPoolAsync", 256, make("cudaDeviceGetDefaultMemPool", 0), stream);
    // @fill
    runtime.handle("cudaMemsetAsync", 4).invoke(memory, 1, 256, stream);
    call("cudaFreeAsync", memory, stream);
  }

  /** CUDA 12 has it with other parameters. */
  private void copyABatch() throws Throwable {
    call("cudaRuntimeGetVersion", OUT.address());
    if (OUT.get(JAVA_INT, 0) >= 13000) {
      long memory = make("cudaMalloc", 64);
      long host = make("cudaMallocHost", 64);
      long to = words(memory, memory + 8, memory + 32).address();
      long from = words(host, host + 8, host + 32).address();
      long sizes = words(8, 16, 32).address();
      long inStreamOrder = words(1, 0, 0).address();
      MethodHandle copy = runtime.handle("cudaMemcpyBatchAsync", 8);
      // @batch
      copy.invoke(to, from, sizes, 3, inStreamOrder, words(0).address(), 1, stream);
      call("cudaStreamSynchronize", stream);
      call("cudaFree", memory);
    }
  }

  private int roundTrip() throws Throwable {
    long memory = make("cudaMalloc", 4);
    long host = words(Stage.FIRST + Stage.SECOND).address();
    // @upload
    runtime.handle("cudaMemcpyAsync", 5).invoke(memory, host, 4, INFER_DIRECTION, stream);
    call("cudaMemcpy", OUT.address(), memory, 4, INFER_DIRECTION);
    call("cudaFree", memory);
    return OUT.get(JAVA_INT, 0);
  }

  /** Calls a function whose first parameter takes its result. */
  private long make(String function, long... arguments) throws Throwable {
    long[] all = new long[arguments.length + 1];
    all[0] = OUT.address();
    System.arraycopy(arguments, 0, all, 1, arguments.length);
    call(function, all);
    return OUT.get(JAVA_LONG, 0);
  }

  private void call(String function, long... arguments) throws Throwable {
    int error = (int) runtime.call(function, arguments);
    if (error != 0) {
      throw new IllegalStateException(function + " gave " + error);
    }
  }
}
