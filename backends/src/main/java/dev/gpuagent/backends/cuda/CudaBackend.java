package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.recorder.Log;

/** Holds a recording's {@link Cuda}, and has CUPTI call the hooks. */
final class CudaBackend implements Backend {
  /** The request of cuda_api.c. */
  static final int DRIVER = 4;

  private final Cuda cuda;
  private final Log log;
  private boolean listens;

  CudaBackend(Cuda cuda, Log log) {
    this.cuda = cuda;
    this.log = log;
  }

  static Cuda of(GpuCall call) {
    return call.session().part(CudaBackend.class).cuda;
  }

  @Override
  public String name() {
    return "CUDA";
  }

  /** CUPTI reports a call's work all the same, as unattributed. */
  @Override
  public boolean losesWorkOfMissedCalls() {
    return cuda.needsSubmissions();
  }

  @Override
  public void hook(int wanted, Backend.Publisher hooks) {
    if ((wanted & DRIVER) == 0 || listens) {
      return;
    }
    String problem = cuda.listen(hooks);
    listens = problem == null;
    if (listens) {
      log.detail("native interception sees CUDA");
    } else {
      log.warn("native interception cannot see CUDA calls: " + problem);
    }
  }

  @Override
  public void unhook(boolean exiting) {
    if (listens) {
      cuda.stopListening(exiting);
    }
  }

  @Override
  public void close() {
    cuda.close();
  }
}
