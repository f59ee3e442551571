package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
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
import java.util.ArrayList;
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

  void describe(Geometry geometry, Device device, Proto stage, Proto launch) {
    if (geometry.grid() == null) {
      return;
    }
    launch.message(Launch.ARGUMENTS_FIELD_NUMBER, argument(THREADS, geometry.threads()));
    if (geometry.block() == null) {
      return;
    }
    launch.message(Launch.ARGUMENTS_FIELD_NUMBER, argument(GROUPS, geometry.grid().volume()));
    Occupancy occupancy = Occupancy.of(geometry, Multiprocessor.of(device));
    Double waves = occupancy == null ? null : occupancy.waves(geometry.grid(), device);
    if (waves != null) {
      launch.message(Launch.ARGUMENTS_FIELD_NUMBER, real(WAVES, waves));
    }
    long threads = geometry.block().volume();
    stage.number(
        RenderStage.KERNEL_IID_FIELD_NUMBER,
        interned.kernel(
            Arrays.asList(threads, occupancy, device.architecture()),
            () -> kernel(threads, occupancy, device.architecture())));
  }

  private Proto kernel(long threads, @Nullable Occupancy occupancy, @Nullable String architecture) {
    List<Proto> arguments = new ArrayList<>(List.of(argument("workgroup_size", threads)));
    if (occupancy != null) {
      for (Limiter limiter : Limiter.values()) {
        arguments.add(argument(nameOf(limiter), occupancy.blocksBy(limiter)));
      }
      arguments.add(argument("sm__maximum_warps_avg_per_active_cycle", occupancy.warps()));
      arguments.add(real("sm__maximum_warps_per_active_cycle_pct", 100 * occupancy.share()));
      Limiter limiter = occupancy.limiter();
      if (limiter != null) {
        arguments.add(interned.argument(Attribute.of("occupancy_limiter", limiter.label())));
      }
    }
    Proto kernel = new Proto();
    arguments.forEach(argument -> kernel.message(ComputeKernel.ARGUMENTS_FIELD_NUMBER, argument));
    return architecture == null
        ? kernel
        : kernel.text(ComputeKernel.ARCHITECTURE_FIELD_NUMBER, architecture);
  }

  private static String nameOf(Limiter limiter) {
    return switch (limiter) {
      case BLOCK_SIZE -> "occupancy_limit_warps";
      case BLOCKS -> "occupancy_limit_blocks";
      case REGISTERS -> "occupancy_limit_registers";
      case SHARED_MEMORY -> "occupancy_limit_shared_mem";
    };
  }

  private Proto argument(String name, long value) {
    return interned.argument(Attribute.of(name, value));
  }

  private Proto real(String name, double value) {
    return new Proto()
        .number(Argument.NAME_IID_FIELD_NUMBER, interned.id(Table.ARGUMENT, name))
        .real(Argument.DOUBLE_VALUE_FIELD_NUMBER, value);
  }
}
