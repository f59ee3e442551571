package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Multiprocessor;
import dev.gpuagent.model.Occupancy;
import dev.gpuagent.model.Occupancy.Limiter;
import dev.gpuagent.trace.perfetto.InternWriter.Table;
import dev.gpuagent.trace.proto.Perfetto.Argument;
import dev.gpuagent.trace.proto.Perfetto.ComputeKernel;
import dev.gpuagent.trace.proto.Perfetto.Launch;
import dev.gpuagent.trace.proto.Perfetto.RenderStage;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows from a launch's geometry, under the names that Perfetto's compute view looks for.
 * Our own reader works it out again.
 */
record ComputeView(InternWriter interned) {
  private static final String GROUPS = "grid_size";
  private static final String THREADS = "thread_count";
  private static final String WAVES = "waves_per_multiprocessor";

  /** Those that depend on the grid, and so are arguments of each launch. */
  static final List<String> OF_LAUNCH = List.of(GROUPS, THREADS, WAVES);

  void describe(
      Geometry geometry, Device device, RenderStage.Builder stage, Launch.Builder launch) {
    if (geometry.grid() == null) {
      return;
    }
    launch.addArguments(named(THREADS).setIntValue(geometry.threads()));
    if (geometry.block() == null) {
      return;
    }
    launch.addArguments(named(GROUPS).setIntValue(geometry.grid().volume()));
    Occupancy occupancy = Occupancy.of(geometry, Multiprocessor.of(device));
    Double waves = occupancy == null ? null : occupancy.waves(geometry.grid(), device);
    if (waves != null) {
      launch.addArguments(named(WAVES).setDoubleValue(waves));
    }
    long threads = geometry.block().volume();
    stage.setKernelIid(
        interned.kernel(
            Arrays.asList(threads, occupancy, device.architecture()),
            () -> kernel(threads, occupancy, device.architecture())));
  }

  private ComputeKernel.Builder kernel(
      long threads, @Nullable Occupancy occupancy, @Nullable String architecture) {
    ComputeKernel.Builder kernel = ComputeKernel.newBuilder();
    kernel.addArguments(named("workgroup_size").setIntValue(threads));
    if (architecture != null) {
      kernel.setArchitecture(Names.text(architecture));
    }
    if (occupancy == null) {
      return kernel;
    }
    for (Limiter limiter : Limiter.values()) {
      kernel.addArguments(named(nameOf(limiter)).setIntValue(occupancy.blocksBy(limiter)));
    }
    kernel.addArguments(
        named("sm__maximum_warps_avg_per_active_cycle").setIntValue(occupancy.warps()));
    kernel.addArguments(
        named("sm__maximum_warps_per_active_cycle_pct").setDoubleValue(100 * occupancy.share()));
    Limiter limiter = occupancy.limiter();
    return limiter == null
        ? kernel
        : kernel.addArguments(
            named("occupancy_limiter").setStringIid(interned.id(Table.VALUE, limiter.label())));
  }

  private static String nameOf(Limiter limiter) {
    return switch (limiter) {
      case BLOCK_SIZE -> "occupancy_limit_warps";
      case BLOCKS -> "occupancy_limit_blocks";
      case REGISTERS -> "occupancy_limit_registers";
      case SHARED_MEMORY -> "occupancy_limit_shared_mem";
    };
  }

  private Argument.Builder named(String name) {
    return Argument.newBuilder().setNameIid(interned.id(Table.ARGUMENT, name));
  }
}
