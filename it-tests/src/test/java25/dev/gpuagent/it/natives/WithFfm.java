package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Downcalls.text;
import static dev.gpuagent.it.natives.Downcalls.words;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gpuagent.api.GpuRange;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.stream.Stream;

/**
 * OpenCL through the JDK's FFM API. The arguments "critical", "virtual" and "crowd" make it harder.
 */
public final class WithFfm {
  private static final int MANY = 20_000;

  private final Downcalls cl = new Downcalls("libOpenCL.so.1");
  private final MemorySegment out = words(0);
  private final long queue;
  private final long add;
  private final long data;

  private WithFfm() throws Throwable {
    cl.call("clGetPlatformIDs", 1, out.address(), 0);
    cl.call("clGetDeviceIDs", out.get(JAVA_LONG, 0), 0xFFFFFFFFL, 1, out.address(), 0);
    long context = cl.call("clCreateContext", 0, 1, out.address(), 0, 0, 0);
    queue = cl.call("clCreateCommandQueue", context, out.get(JAVA_LONG, 0), 0, 0);
    long source = words(text(Stage.SOURCE)).address();
    long program = cl.call("clCreateProgramWithSource", context, 1, source, 0, 0);
    cl.call("clBuildProgram", program, 0, 0, 0, 0, 0);
    add = cl.call("clCreateKernel", program, text("add"), 0);
    data = cl.call("clCreateBuffer", context, 32, 4, words(0).address(), 0);
    cl.call("clSetKernelArg", add, 0, 8, words(data).address());
  }

  public static void main(String[] arguments) throws Throwable {
    WithFfm program = new WithFfm();
    Stage.awaitStart();
    switch (arguments.length == 0 ? "" : arguments[0]) {
      case "critical" -> program.criticalUnderCollections();
      case "virtual" -> program.onVirtualThreads();
      case "crowd" -> program.inACrowd();
      default -> program.plainly();
    }
    program.cl.call(
        "clEnqueueReadBuffer",
        program.queue,
        program.data,
        1,
        0,
        4,
        program.out.address(),
        0,
        0,
        0);
    System.out.println("result " + program.out.get(JAVA_INT, 0));
  }

  private MethodHandle launch(Linker.Option... options) {
    MethodHandle open = cl.handle("clEnqueueNDRangeKernel", 9, options);
    return MethodHandles.insertArguments(open, 0, queue, add, 1, 0, words(1).address(), 0, 0, 0, 0)
        .asType(java.lang.invoke.MethodType.methodType(void.class));
  }

  private void plainly() throws Throwable {
    MethodHandle launch = launch();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      launch.invokeExact();
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        launch.invokeExact();
      }
    }
  }

  private void criticalUnderCollections() throws Throwable {
    Thread.ofPlatform().daemon().start(() -> Stream.generate(() -> 0).forEach(any -> collect()));
    MethodHandle launch = launch(Linker.Option.critical(false));
    MethodHandle finish = cl.handle("clFinish", 1);
    for (int i = 1; i <= MANY; i++) {
      launch.invokeExact();
      if (i % 200 == 0) {
        finish.invoke(queue);
      }
    }
  }

  private static void collect() {
    System.gc();
    java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
  }

  private void onVirtualThreads() throws InterruptedException {
    MethodHandle launch = launch();
    Thread.Builder threads = Thread.ofVirtual().name("worker ", 0);
    for (Thread thread :
        Stream.generate(() -> threads.start(() -> share(launch))).limit(4).toList()) {
      thread.join();
    }
  }

  private void inACrowd() throws InterruptedException {
    MethodHandle launch = launch();
    MethodHandle finish = cl.handle("clFinish", 1);
    Runnable work =
        () -> {
          try {
            for (int i = 1; i <= MANY / 200; i++) {
              // @crowd
              launch.invokeExact();
              if (i % 10 == 0) {
                finish.invoke(queue);
              }
            }
          } catch (Throwable e) {
            throw new AssertionError(e);
          }
        };
    for (Thread thread :
        Stream.generate(() -> Thread.ofPlatform().start(work)).limit(200).toList()) {
      thread.join();
    }
  }

  private static void share(MethodHandle launch) {
    try (GpuRange range = GpuRange.open(Thread.currentThread().getName())) {
      for (int i = 0; i < MANY / 4; i++) {
        // @even
        launch.invokeExact();
        i++;
        // A yield leaves frozen frames, which only the slower way can read.
        if (i > MANY / 8 && i % 50 == 1) {
          Thread.yield();
        }
        // @odd
        launch.invokeExact();
      }
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
