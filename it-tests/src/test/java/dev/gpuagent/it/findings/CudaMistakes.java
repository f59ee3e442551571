package dev.gpuagent.it.findings;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import dev.gpuagent.it.programs.CudaDevice;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** Takes a rule's name, a {@link Twin}, and maybe a number of rounds. Prints the time they took. */
public final class CudaMistakes {
  private static final int STEPS = 40;
  private static final int BYTES = 1 << 20;
  private static final long STEP_NS = 5_000_000;
  private static final long COVER_NS = 2_000_000_000;

  /** As many blocks of {@link #BLOCK} as fill the stand-in once. */
  private static final int WAVE = 132 * 8;

  private static final int BLOCK = 256;

  /** A kernel takes a wave's time for each wave, as one does that waits for memory. */
  public static final String SCENARIO =
      """
      pageable 5
      kernel wide 250 300
      kernel-waves wide
      kernel greedy 250 300
      kernel-waves greedy
      kernel-resources greedy 200 0 0
      kernel spilling 2000 300
      kernel-resources spilling 32 0 640
      """;

  private final CudaDevice gpu = new CudaDevice(0);
  private final CUfunction spin = gpu.kernel("spin");
  private final CUdeviceptr memory = gpu.allocate(BYTES);
  private final Pointer pinned = new Pointer();
  private final boolean fixed;
  private final boolean harmless;
  private long uploads;

  private CudaMistakes(Twin twin) {
    fixed = twin == Twin.FIXED;
    harmless = twin == Twin.HARMLESS;
    cuMemAllocHost(pinned, BYTES);
  }

  public static void main(String[] arguments) {
    CudaMistakes program = new CudaMistakes(Twin.of(arguments[1]));
    if (program.harmless && !arguments[0].equals("throttled")) {
      // The run lasts as long as this kernel, whatever goes on beside it.
      cuLaunchKernel(
          program.spin,
          WAVE,
          1,
          1,
          BLOCK,
          1,
          1,
          0,
          program.gpu.stream(),
          CudaDevice.spinFor(COVER_NS),
          null);
    }
    long startNs = System.nanoTime();
    for (int round = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 1;
        round > 0;
        round--) {
      program.run(arguments[0]);
    }
    cuCtxSynchronize();
    System.out.println("elapsed_ns " + (System.nanoTime() - startNs));
  }

  private void run(String rule) {
    switch (rule) {
      case "alloc-in-loop" -> allocInLoop();
      case "leaked-memory" -> leakedMemory();
      case "repeated-compile" -> repeatedCompile();
      case "tiny-kernels" -> tinyKernels();
      case "sync-per-launch" -> syncPerLaunch();
      case "blocking-copy" -> blockingCopy();
      case "small-copies" -> smallCopies();
      case "pageable-copy" -> pageableCopy();
      case "repeated-upload" -> repeatedUpload();
      case "small-groups" -> smallGroups();
      case "small-grid" -> smallGrid();
      case "low-occupancy" -> lowOccupancy();
      case "spills" -> spills();
      case "throttled" -> throttled();
      case "idle-gap" -> idleGap();
      default -> throw new IllegalArgumentException(rule);
    }
  }

  private void allocInLoop() {
    CUdeviceptr scratch = new CUdeviceptr();
    for (int step = 1; step <= STEPS; step++) {
      if (!fixed || step == 1) {
        // @alloc-in-loop
        cuMemAlloc(scratch, BYTES);
      }
      launch();
      if (harmless) {
        cuMemFreeAsync(scratch, null);
      } else if (!fixed || step == STEPS) {
        cuMemFree(scratch);
      }
      Twin.compute(STEP_NS);
    }
  }

  private void leakedMemory() {
    CUdeviceptr[] layers = new CUdeviceptr[STEPS];
    for (int i = 0; i < STEPS; i++) {
      layers[i] = new CUdeviceptr();
      // @leaked-memory
      cuMemAlloc(layers[i], harmless ? 1024 : BYTES);
      launch();
    }
    for (int i = 0; fixed && i < STEPS; i++) {
      cuMemFree(layers[i]);
    }
  }

  private void repeatedCompile() {
    for (int i = 0; i < 4; i++) {
      // @repeated-compile
      cuModuleLoadData(new CUmodule(), "// variant " + (fixed ? i : 0));
      launch();
      cuStreamSynchronize(null);
    }
  }

  private void tinyKernels() {
    int fused = fixed ? 100 : 1;
    for (int i = 0; i < 2000; i += fused) {
      // @tiny-kernels
      cuLaunchKernel(
          spin, WAVE, 1, 1, BLOCK, 1, 1, 0, null, CudaDevice.spinFor(1000L * fused), null);
    }
  }

  private void syncPerLaunch() {
    for (int step = 1; step <= STEPS; step++) {
      launch();
      if (!fixed || step == STEPS) {
        // @sync-per-launch
        cuStreamSynchronize(null);
      }
      Twin.compute(STEP_NS);
    }
  }

  private void blockingCopy() {
    for (int i = 0; i < STEPS; i++) {
      launch();
      if (fixed) {
        cuMemcpyDtoHAsync(pinned, memory, BYTES, null);
      } else {
        // @blocking-copy
        cuMemcpyDtoH(pinned, memory, BYTES);
      }
      Twin.compute(STEP_NS);
    }
  }

  private void smallCopies() {
    int piece = fixed ? BYTES : 1024;
    for (int at = 0; at < BYTES; at += piece) {
      // @small-copies
      cuMemcpyHtoDAsync(memory.withByteOffset(at), pinned.withByteOffset(at), piece, null);
    }
  }

  private void pageableCopy() {
    byte[] array = new byte[BYTES];
    Pointer source = fixed ? pinned : Pointer.to(array);
    ByteBuffer data = fixed ? pinned.getByteBuffer(0, BYTES) : ByteBuffer.wrap(array);
    for (int i = 0; i < 16; i++) {
      data.putLong(0, ++uploads);
      // @pageable-copy
      cuMemcpyHtoD(memory, source, BYTES);
    }
    cuMemcpyDtoH(pinned, memory, BYTES);
  }

  private void repeatedUpload() {
    for (int i = 0; i < 10 * STEPS; i++) {
      if (!fixed || i == 0) {
        // @repeated-upload
        cuMemcpyHtoDAsync(memory, pinned, BYTES, null);
      }
      cuLaunchKernel(spin, WAVE, 1, 1, BLOCK, 1, 1, 0, null, CudaDevice.spinFor(200_000), null);
    }
  }

  private void smallGroups() {
    CUfunction wide = gpu.kernel("wide");
    int block = fixed ? BLOCK : 4;
    for (int i = 0; i < STEPS; i++) {
      // @small-groups
      cuLaunchKernel(wide, 2 * WAVE * BLOCK / block, 1, 1, block, 1, 1, 0, null, null, null);
    }
  }

  /** Each of the few threads does the work of so many more. */
  private void smallGrid() {
    int grid = fixed ? WAVE : 16;
    Pointer time = CudaDevice.spinFor(STEP_NS * 16 / grid);
    for (int i = 0; i < STEPS; i++) {
      // @small-grid
      cuLaunchKernel(spin, grid, 1, 1, BLOCK, 1, 1, 0, null, time, null);
    }
  }

  private void lowOccupancy() {
    CUfunction kernel = gpu.kernel(fixed ? "wide" : "greedy");
    for (int i = 0; i < STEPS; i++) {
      // @low-occupancy
      cuLaunchKernel(kernel, 2 * WAVE, 1, 1, BLOCK, 1, 1, 0, null, null, null);
    }
  }

  private void spills() {
    CUfunction kernel = gpu.kernel(fixed ? "wide" : "spilling");
    for (int i = 0; i < STEPS; i++) {
      // @spills
      cuLaunchKernel(kernel, 2 * WAVE, 1, 1, BLOCK, 1, 1, 0, null, null, null);
    }
  }

  /** The scenario makes the twins: only the card differs. */
  private void throttled() {
    if (harmless) {
      // The device has so little to do that its clock does not matter.
      launch();
      LockSupport.parkNanos(COVER_NS);
    }
    for (int i = 0; i < 10; i++) {
      launch();
    }
    cuStreamSynchronize(null);
  }

  private void idleGap() {
    for (int step = 0; step < 10; step++) {
      launch();
      cuStreamSynchronize(null);
      Twin.compute(fixed ? 0 : 10 * STEP_NS);
    }
    launch();
  }

  private void launch() {
    cuLaunchKernel(spin, WAVE, 1, 1, BLOCK, 1, 1, 0, null, CudaDevice.spinFor(STEP_NS), null);
  }
}
