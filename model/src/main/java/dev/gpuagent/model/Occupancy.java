package dev.gpuagent.model;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * How full a kernel's blocks can make a multiprocessor: its theoretical occupancy.
 *
 * @param threads of a block
 * @param registers of a thread
 * @param sharedBytes of a block
 * @param sharedCapacity how much shared memory the multiprocessor was set up with
 */
public record Occupancy(
    Multiprocessor on, long threads, long registers, long sharedBytes, long sharedCapacity) {
  /** What keeps one more block out. Where several do, the first counts. */
  public enum Limiter implements Labelled {
    /** No further block of that size fits among the multiprocessor's threads. */
    BLOCK_SIZE,
    /** The number of blocks that a multiprocessor takes, however small they are. */
    BLOCKS,
    REGISTERS,
    SHARED_MEMORY;

    @Override
    public String label() {
      return Labelled.super.label().replace('_', '-');
    }
  }

  /** Null where the launch or the device does not tell enough. */
  public static @Nullable Occupancy of(Geometry launch, @Nullable Multiprocessor on) {
    Long registers = launch.number(Geometry.REGISTERS);
    Long sharedBytes = launch.sharedBytes();
    long threads = launch.block() == null ? 0 : launch.block().volume();
    if (on == null || registers == null || sharedBytes == null) {
      return null;
    }
    long capacity =
        requireNonNullElse(launch.number(Geometry.SHARED_CAPACITY), (long) on.sharedBytes());
    Occupancy occupancy = new Occupancy(on, threads, registers, sharedBytes, capacity);
    boolean plausible =
        threads > 0
            && threads <= on.threads()
            && registers == (registers & 0xFFFF)
            && sharedBytes >= 0
            && sharedBytes <= capacity;
    return plausible && occupancy.blocks() > 0 ? occupancy : null;
  }

  /** How many blocks a multiprocessor holds at once. */
  public long blocks() {
    long least = Long.MAX_VALUE;
    for (Limiter limiter : Limiter.values()) {
      least = Math.min(least, blocksBy(limiter));
    }
    return least;
  }

  /** How many it would hold if nothing else were in the way. */
  public long blocksBy(Limiter limiter) {
    return switch (limiter) {
      case BLOCK_SIZE -> on.blocksByWarps(threads);
      case BLOCKS -> on.blocks();
      case REGISTERS -> on.blocksByRegisters(threads, registers);
      case SHARED_MEMORY -> on.blocksBySharedMemory(sharedBytes, sharedCapacity);
    };
  }

  /** How many warps it holds at once. */
  public long warps() {
    return blocks() * Multiprocessor.warpsOf(threads);
  }

  /** Those as a share of the most that it can hold. */
  public double share() {
    return (double) warps() * Multiprocessor.WARP / on.threads();
  }

  /** Null if it is full. */
  public @Nullable Limiter limiter() {
    for (Limiter limiter : Limiter.values()) {
      if (share() < 1 && blocksBy(limiter) == blocks()) {
        return limiter;
      }
    }
    return null;
  }

  /** How many times a grid fills a device. Null if either is not known. */
  public @Nullable Double waves(@Nullable Dim3 grid, Device device) {
    return grid == null || device.computeUnits() == 0
        ? null
        : (double) grid.volume() / (double) (blocks() * device.computeUnits());
  }

  /** With the most registers and shared memory that let so many blocks in, or as near as can be. */
  public Occupancy slimmedFor(long wantedBlocks) {
    long fewerRegisters = registers;
    while (fewerRegisters > 1 && on.blocksByRegisters(threads, fewerRegisters) < wantedBlocks) {
      fewerRegisters--;
    }
    long fewerBytes = Math.min(sharedBytes, on.sharedBytes());
    while (fewerBytes > 0 && on.blocksBySharedMemory(fewerBytes, sharedCapacity) < wantedBlocks) {
      fewerBytes--;
    }
    return new Occupancy(on, threads, fewerRegisters, fewerBytes, sharedCapacity);
  }
}
