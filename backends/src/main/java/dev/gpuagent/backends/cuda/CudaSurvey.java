package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.Device;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code doctor} learns of CUDA by starting it as a recording would.
 *
 * @param cupti the library that works, or why none does
 */
public record CudaSurvey(
    String driverVersion, List<Device> devices, boolean cuptiWorks, String cupti) {
  /** Throws UnsatisfiedLinkError without a driver, and IOException with one that does not work. */
  public static CudaSurvey take(@Nullable File cuptiPath) throws IOException {
    Driver.link();
    int status = Driver.cuInit(0);
    if (status != Driver.SUCCESS) {
      throw new IOException("cuInit failed with " + Driver.errorName(status));
    }
    String version = CudaDevices.versionName(Driver.version());
    try {
      CuptiProcess cupti = CuptiProcess.start(cuptiPath);
      cupti.enable();
      cupti.disable();
      return new CudaSurvey(
          version,
          CudaDevices.describe(cupti),
          true,
          cupti.path + ", API version " + cupti.version);
    } catch (CuptiUnavailable e) {
      return new CudaSurvey(
          version, CudaDevices.describe(null), false, String.valueOf(e.getMessage()));
    }
  }
}
