package dev.gpuagent.it.hardware;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.gpuagent.api.GpuMeter;
import dev.gpuagent.api.GpuReading;
import dev.gpuagent.it.programs.CudaDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;

/** The programs that the hardware check measures. Each prints lines of a name and a number. */
public final class Workloads {
  static final long[] SPINS_NS = {100_000, 1_000_000, 10_000_000};
  private static final int FLOATS = 1 << 28;

  private final CudaDevice gpu = new CudaDevice(0);

  public static void main(String[] arguments) {
    Workloads workloads = new Workloads();
    switch (arguments[0]) {
      case "spin" -> workloads.spin(Long.parseLong(arguments[1]));
      case "cost" -> workloads.cost(arguments[1].equals("unseen"));
      case "alone" -> workloads.alone(Double.parseDouble(arguments[1]));
      case "mixed" -> workloads.mixed(Double.parseDouble(arguments[1]));
      case "library" -> workloads.library();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** All launches are queued behind a long one, so that the events hold no launch delay. */
  private void spin(long nanoseconds) {
    CUfunction spin = gpu.kernel("spin");
    CUevent start = new CUevent();
    CUevent end = new CUevent();
    cuEventCreate(start, 0);
    cuEventCreate(end, 0);
    cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(200_000_000), null);
    cuEventRecord(start, null);
    for (int i = 0; i < 50; i++) {
      // @spin
      cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(nanoseconds), null);
    }
    cuEventRecord(end, null);
    cuEventSynchronize(end);
    float[] milliseconds = new float[1];
    cuEventElapsedTime(milliseconds, start, end);
    System.out.println("events_ns " + milliseconds[0] * 1e6 / 50);
  }

  /** The host's time for a launch: the median of many bursts, each short of a full queue. */
  private void cost(boolean unseen) {
    CUfunction nothing = gpu.kernel("nothing");
    double[] bursts = new double[600];
    for (int burst = 0; burst < bursts.length; burst++) {
      long start = System.nanoTime();
      burst(30, nothing, unseen);
      bursts[burst] = (System.nanoTime() - start) / 256.0;
      cuCtxSynchronize();
      LockSupport.parkNanos(1_000_000);
    }
    double[] warm = Arrays.stream(bursts).skip(bursts.length / 2).sorted().toArray();
    System.out.println(
        "median_ns " + warm[warm.length / 2] + "\np90_ns " + warm[warm.length * 9 / 10]);
  }

  private static void burst(int depth, CUfunction function, boolean unseen) {
    if (depth > 0) {
      burst(depth - 1, function, unseen);
      return;
    }
    for (int i = 0; i < 256; i++) {
      if (unseen) {
        CudaDevice.launchUnseen(function);
      } else {
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, null, null);
      }
    }
  }

  private void alone(double seconds) {
    powerKernels()
        .forEach(
            (name, launch) -> {
              repeat(launch, seconds / 3);
              GpuMeter meter = GpuMeter.forDevice(0).start();
              repeat(launch, seconds);
              GpuReading reading = meter.stop();
              System.out.println(name + " " + reading.meanWatts().orElseThrow());
            });
  }

  /** The mix shifts every 50 to 400 ms, with pauses. */
  private void mixed(double seconds) {
    List<Runnable> launches = List.copyOf(powerKernels().values());
    Random random = new Random(1);
    for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end; ) {
      double[] cuts = random.doubles(2).sorted().toArray();
      repeat(
          () -> {
            double draw = random.nextDouble();
            launches.get(draw < cuts[0] ? 0 : draw < cuts[1] ? 1 : 2).run();
          },
          0.05 + 0.35 * random.nextDouble());
      LockSupport.parkNanos(random.nextInt(3) == 0 ? random.nextInt(200_000_000) : 0);
    }
  }

  private Map<String, Runnable> powerKernels() {
    CUdeviceptr data = gpu.allocate(8L * FLOATS);
    CUfunction compute = gpu.kernel("compute_bound");
    CUfunction memory = gpu.kernel("memory_bound");
    Pointer rounds = Pointer.to(Pointer.to(data), Pointer.to(new int[] {12_000}));
    Pointer size = Pointer.to(Pointer.to(data), Pointer.to(new int[] {FLOATS}));
    // The other two can draw much the same, which sharing by time would get right too.
    CUfunction spin = gpu.kernel("spin");
    return new TreeMap<>(
        Map.of(
            "spin",
            () ->
                cuLaunchKernel(
                    spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(1_000_000), null),
            "compute_bound",
            () -> cuLaunchKernel(compute, 4096, 1, 1, 256, 1, 1, 0, null, rounds, null),
            "memory_bound",
            () -> cuLaunchKernel(memory, 4096, 1, 1, 256, 1, 1, 0, null, size, null)));
  }

  private static void repeat(Runnable launch, double seconds) {
    for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end; ) {
      for (int i = 0; i < 20; i++) {
        launch.run();
      }
      cuCtxSynchronize();
    }
  }

  private void library() {
    CUdeviceptr numbers = gpu.allocate(4 << 20);
    curandGenerator generator = new curandGenerator();
    JCurand.curandCreateGenerator(generator, 100);
    for (int i = 0; i < 10; i++) {
      // @library
      JCurand.curandGenerateUniform(generator, numbers, 1 << 20);
    }
    cuCtxSynchronize();
  }
}
