package dev.gpuagent.agent;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.cuda.CudaApi;
import dev.gpuagent.backends.opencl.OpenClApi;
import java.util.List;

/** The one place that lists the GPU APIs. */
public final class GpuApis {
  private GpuApis() {}

  public static List<GpuApi> all() {
    return List.of(new OpenClApi(), new CudaApi());
  }
}
