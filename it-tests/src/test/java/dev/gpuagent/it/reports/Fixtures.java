package dev.gpuagent.it.reports;

import dev.gpuagent.it.harness.Project;
import java.nio.file.Path;

/** Traces that gpuagent 0.1.0 wrote on a host named fixture-host. Never record them anew. */
final class Fixtures {
  private static final Path FOLDER = Project.TEST_CLASSES.resolve("dev/gpuagent/it/reports");

  /** 200 steps of CudaNBody on the stand-in GPU, with the kernels of {@link #SCENARIO}. */
  static final Path CUDA = FOLDER.resolve("format-1-cuda.pftrace");

  /** MeteredNBody on PoCL. */
  static final Path OPENCL = FOLDER.resolve("format-1-opencl.pftrace");

  /** FixedHeat on PoCL. */
  static final Path CALM = FOLDER.resolve("heat-calm.pftrace");

  /** The same, while other processes wanted the cores. */
  static final Path DISTURBED = FOLDER.resolve("heat-disturbed.pftrace");

  /** The same as {@link #CUDA}, in format 2. */
  static final Path TIMELINE = FOLDER.resolve("format-2-timeline.pftrace");

  /** The same again, with timeline=off. */
  static final Path TOTALS = FOLDER.resolve("format-2-totals.pftrace");

  /** The first file of 15,000 such steps with disk=1m, in format 3. */
  static final Path FOLDED = FOLDER.resolve("format-3-folded.pftrace");

  static final String SCENARIO = "idle 60\nkernel accelerate 3000 400\nkernel move 500 150";

  private Fixtures() {}
}
