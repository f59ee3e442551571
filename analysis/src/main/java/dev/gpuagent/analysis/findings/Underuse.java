package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Multiprocessor;
import dev.gpuagent.model.Occupancy;
import org.jspecify.annotations.Nullable;

/**
 * How one launch leaves much of its device unused.
 *
 * @param usedShare no launch of the same work can take less than this share of its time
 * @param lanes how many of a group's threads run in step
 */
record Underuse(
    Rule rule,
    double usedShare,
    String kernel,
    Geometry geometry,
    Hardware hardware,
    long lanes,
    @Nullable Occupancy occupancy) {
  static final double LOW_OCCUPANCY = 0.25;

  /** The slow paths of sine and the like take a few dozen bytes. */
  static final long SPILL_BYTES = 128;

  /** The most threads that a block can have. */
  private static final long CUDA_GROUP = 1024;

  /** An OpenCL GPU does not tell how many of its largest groups a compute unit holds. */
  private static final int GROUPS_PER_UNIT = 10;

  /** What is looked up once for a device. */
  record Hardware(
      int units, boolean isCpu, boolean isCuda, @Nullable Multiprocessor multiprocessor) {
    static Hardware of(Device device) {
      return new Hardware(
          device.computeUnits(), device.isCpu(), device.isCuda(), Multiprocessor.of(device));
    }
  }

  /** Its first fault, if it has one. */
  static @Nullable Underuse of(String kernel, Geometry launch, Hardware on) {
    Long multiple = launch.number(Geometry.GROUP_MULTIPLE);
    long lanes = multiple != null ? multiple : on.isCuda ? Multiprocessor.WARP : 0;
    if (launch.threads() <= 0 || lanes <= 0 || on.units == 0) {
      return null;
    }
    long largest = Math.max(1, requireNonNullElse(launch.number(Geometry.MAX_GROUP), CUDA_GROUP));
    long size = launch.block() == null ? 0 : launch.block().volume();
    Occupancy occupancy = Occupancy.of(launch, on.multiprocessor);
    Rule rule;
    double used;
    boolean isSparse = size > 0 && size <= Math.min(lanes, largest) / 2;
    boolean fillsUnits = launch.threads() / lanes >= on.units;
    // Full groups would be too few for a GPU, so it is short of threads.
    if (groupsOf(launch, on, lanes) <= on.units / 2 || (isSparse && !fillsUnits && !on.isCpu)) {
      rule = Rule.SMALL_GRID;
      used = launch.threads() / ((double) on.units * threadsPerUnit(on, largest));
    } else if (isSparse && fillsUnits) {
      // At best, its time is all in starting groups.
      rule = Rule.SMALL_GROUPS;
      used = (double) size / (double) largest;
    } else if (occupancy != null && spills(launch)) {
      rule = Rule.LOW_OCCUPANCY;
      used = 0;
    } else if (occupancy != null && isHeldBack(occupancy, launch, on)) {
      rule = Rule.LOW_OCCUPANCY;
      used = occupancy.share();
    } else {
      return null;
    }
    return new Underuse(rule, Math.min(1, used), kernel, launch, on, lanes, occupancy);
  }

  static boolean spills(Geometry launch) {
    return requireNonNullElse(launch.number(Geometry.LOCAL), 0L) >= SPILL_BYTES;
  }

  /** Whether more of its blocks are waiting than it has room for. */
  static boolean isHeldBack(Occupancy occupancy, Geometry launch, Hardware on) {
    return occupancy.share() <= LOW_OCCUPANCY
        && launch.threads() / occupancy.threads() > occupancy.blocks() * on.units;
  }

  /** Where the driver chooses their size, the most that it can make of any use. */
  private static long groupsOf(Geometry launch, Hardware on, long lanes) {
    return launch.block() != null
        ? launch.threads() / launch.block().volume()
        : on.isCpu ? launch.threads() : (launch.threads() - 1) / lanes + 1;
  }

  private static double threadsPerUnit(Hardware on, long largestGroup) {
    return on.multiprocessor != null
        ? on.multiprocessor.threads()
        : (double) largestGroup * GROUPS_PER_UNIT;
  }
}
