package dev.gpuagent.it.company;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Tools;
import java.nio.file.Path;

/** OpenCL drivers that need no GPU. */
public enum Driver {
  POCL,
  INTEL,
  RUSTICL,
  OCLGRIND;

  /** Its cache is empty, so that it really builds. */
  public Launch choose(Launch launch, Path folder) {
    launch.environment("XDG_CACHE_HOME", folder.resolve("cache"));
    return switch (this) {
      case POCL -> launch;
      // conda's build needs conda's C++ library.
      case INTEL ->
          launch
              .environment("OCL_ICD_VENDORS", intel().resolve("etc/OpenCL/vendors"))
              .preload(intel().resolve("lib/libstdc++.so.6"));
      case RUSTICL ->
          launch
              .environment("OCL_ICD_VENDORS", Tools.fromConda("rusticl").resolve("vendors"))
              .environment("RUSTICL_ENABLE", "llvmpipe")
              .environment("LP_CL", 1);
      case OCLGRIND ->
          launch.environment(
              "OCL_ICD_VENDORS",
              Project.write(
                      folder.resolve("vendors/oclgrind.icd"),
                      "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
                  .getParent());
    };
  }

  private static Path intel() {
    return Tools.fromConda("intel-opencl");
  }
}
