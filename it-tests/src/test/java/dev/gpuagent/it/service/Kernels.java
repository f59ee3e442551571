package dev.gpuagent.it.service;

import dev.gpuagent.it.programs.CudaDevice;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.cuda.CU;
import org.lwjgl.system.MemoryUtil;

/** A service's kernels on the stand-in, for any thread. */
public interface Kernels {
  long SCORE_NS = 200_000;
  long EMBED_NS = 300_000;
  long SLOW_NS = 100_000_000;
  String SCENARIO = "idle 60\nkernel score 200 400\nkernel embed 300 150\nkernel slow 100000 300";

  /** Through "jcuda", or through "lwjgl", which only native interception sees. */
  static Kernels of(String binding) {
    return binding.equals("jcuda") ? new WithJcuda() : new WithLwjgl();
  }

  void launch(String name, int times);

  void download(int bytes);

  void allocate(long bytes);

  void finish();

  /** JCuda's. */
  final class WithJcuda implements Kernels {
    private final CudaDevice gpu = new CudaDevice(0);
    private final CUdeviceptr buffer = gpu.allocate(1 << 20);
    private final Map<String, CUfunction> functions = new ConcurrentHashMap<>();

    @Override
    public void launch(String name, int times) {
      JCudaDriver.cuCtxSetCurrent(gpu.context);
      CUfunction function = functions.computeIfAbsent(name, gpu::kernel);
      for (int i = 0; i < times; i++) {
        JCudaDriver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, null, null);
      }
    }

    @Override
    public void download(int bytes) {
      JCudaDriver.cuMemcpyDtoH(Pointer.to(new byte[bytes]), buffer, bytes);
    }

    @Override
    public void allocate(long bytes) {
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), bytes);
    }

    @Override
    public void finish() {
      JCudaDriver.cuCtxSynchronize();
    }
  }

  /** LWJGL's. */
  final class WithLwjgl implements Kernels {
    private final Map<String, Long> functions = new ConcurrentHashMap<>();
    private final long context;
    private final long module;
    private final long buffer;

    WithLwjgl() {
      PointerBuffer made = BufferUtils.createPointerBuffer(1);
      CU.cuInit(0);
      CU.cuCtxCreate(made, 0, 0);
      context = made.get(0);
      CU.cuModuleLoadData(made, MemoryUtil.memASCII("any"));
      module = made.get(0);
      CU.cuMemAlloc(made, 1 << 20);
      buffer = made.get(0);
    }

    @Override
    public void launch(String name, int times) {
      CU.cuCtxSetCurrent(context);
      long function = functions.computeIfAbsent(name, this::find);
      for (int i = 0; i < times; i++) {
        CU.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, null, null);
      }
    }

    @Override
    public void download(int bytes) {
      CU.cuMemcpyDtoH(BufferUtils.createByteBuffer(bytes), buffer);
    }

    @Override
    public void allocate(long bytes) {
      CU.cuMemAlloc(BufferUtils.createPointerBuffer(1), bytes);
    }

    @Override
    public void finish() {
      CU.cuCtxSynchronize();
    }

    private long find(String name) {
      PointerBuffer made = BufferUtils.createPointerBuffer(1);
      CU.cuModuleGetFunction(made, module, name);
      return made.get(0);
    }
  }
}
