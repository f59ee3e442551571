package dev.gpuagent.it.natives;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import dev.gpuagent.it.programs.binding.Jna;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Many threads that launch at once, and as fast as they can. The argument says through what. */
public final class Crowd {
  static final int THREADS = 200;
  static final int LAUNCHES = 100;
  static final int COPIES = 5;
  static final int COPY_BYTES = 64;

  public static void main(String[] arguments) throws InterruptedException {
    switch (arguments[0]) {
      case "cuda" -> cuda();
      case "queues" -> aQueueEach();
      default -> pinned();
    }
  }

  private static void cuda() throws InterruptedException {
    NativeLibrary cuda = NativeLibrary.getInstance("libcuda.so.1");
    long[] context = new long[1];
    long[] module = new long[1];
    long[] light = new long[1];
    long[] heavy = new long[1];
    long[] memory = new long[1];
    cuda.getFunction("cuInit").invokeInt(words(0));
    cuda.getFunction("cuCtxCreate_v2").invokeInt(words(context, 0, 0));
    cuda.getFunction("cuModuleLoadData").invokeInt(words(module, "any"));
    cuda.getFunction("cuModuleGetFunction").invokeInt(words(light, module[0], "light"));
    cuda.getFunction("cuModuleGetFunction").invokeInt(words(heavy, module[0], "heavy"));
    cuda.getFunction("cuMemAlloc_v2").invokeInt(words(memory, (long) COPY_BYTES));
    Function launch = cuda.getFunction("cuLaunchKernel");
    Function upload = cuda.getFunction("cuMemcpyHtoD_v2");
    together(
        thread -> {
          cuda.getFunction("cuCtxSetCurrent").invokeInt(words(context[0]));
          for (int i = 0; i < LAUNCHES; i++) {
            // @light
            launch.invokeInt(words(light[0], 1, 1, 1, 32, 1, 1, 0, 0L, 0L, 0L));
            // @heavy
            launch.invokeInt(words(heavy[0], 1, 1, 1, 32, 1, 1, 0, 0L, 0L, 0L));
          }
          for (int i = 0; i < COPIES; i++) {
            // @upload
            upload.invokeInt(words(memory[0], new byte[COPY_BYTES], (long) COPY_BYTES));
          }
        });
    cuda.getFunction("cuCtxSynchronize").invokeInt(words());
  }

  private static void aQueueEach() throws InterruptedException {
    Jna cl = new Jna();
    List<Long> queues = IntStream.range(0, THREADS).mapToObj(i -> cl.queue(0)).toList();
    List<Long> buffers = queues.stream().map(queue -> cl.buffer(COPY_BYTES / 4)).toList();
    List<Long> kernels = buffers.stream().map(buffer -> cl.kernel("add", buffer, 1)).toList();
    together(
        thread -> {
          ByteBuffer host = OpenCl.host(COPY_BYTES / 4);
          for (int i = 1; i <= LAUNCHES; i++) {
            // @own
            cl.launch(queues.get(thread), kernels.get(thread), 1);
            if (i % (LAUNCHES / COPIES) == 0) {
              // @read
              cl.read(queues.get(thread), buffers.get(thread), host, true);
            }
          }
        });
  }

  private static void pinned() throws InterruptedException {
    Late.open();
    together(
        thread -> {
          for (int i = 0; i < LAUNCHES; i++) {
            // @pinned
            Late.launchPinned(new int[1 << 10], 1);
          }
        });
    System.out.println("result " + Late.result());
  }

  private static void together(IntConsumer work) throws InterruptedException {
    Phaser start = new Phaser(THREADS);
    List<Thread> threads =
        IntStream.range(0, THREADS)
            .mapToObj(
                number ->
                    new Thread(
                        () -> {
                          start.arriveAndAwaitAdvance();
                          work.accept(number);
                        }))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static Object[] words(Object... arguments) {
    return arguments;
  }
}
