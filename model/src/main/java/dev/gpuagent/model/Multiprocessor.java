package dev.gpuagent.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one of an NVIDIA GPU's multiprocessors can hold at once. It goes by the compute capability,
 * as no driver tells the steps in which registers and memory are handed out.
 *
 * @param capability as 86 for 8.6
 */
public record Multiprocessor(int capability, int threads, int blocks, int sharedBytes) {
  public static final int WARP = 32;

  private static final int REGISTER_STEP = 256;
  private static final Pattern CAPABILITY = Pattern.compile("sm_(\\d{2,3})$");

  /** Null for any other device, and for an architecture that is newer than this table. */
  public static @Nullable Multiprocessor of(Device device) {
    Matcher name = CAPABILITY.matcher(String.valueOf(device.architecture()));
    int capability = name.find() ? Integer.parseInt(name.group(1)) : 0;
    return switch (capability) {
      case 30, 32, 35 -> new Multiprocessor(capability, 2048, 16, 48 << 10);
      case 37 -> new Multiprocessor(capability, 2048, 16, 112 << 10);
      case 50, 53, 60, 62 -> new Multiprocessor(capability, 2048, 32, 64 << 10);
      case 52, 61, 70, 72 -> new Multiprocessor(capability, 2048, 32, 96 << 10);
      case 75 -> new Multiprocessor(capability, 1024, 16, 64 << 10);
      case 80 -> new Multiprocessor(capability, 2048, 32, 164 << 10);
      case 86, 88 -> new Multiprocessor(capability, 1536, 16, 100 << 10);
      case 87 -> new Multiprocessor(capability, 1536, 16, 164 << 10);
      case 89, 120, 121 -> new Multiprocessor(capability, 1536, 24, 100 << 10);
      case 90, 100, 103 -> new Multiprocessor(capability, 2048, 32, 228 << 10);
      case 101, 110 -> new Multiprocessor(capability, 1536, 24, 228 << 10);
      default -> null;
    };
  }

  long blocksByWarps(long blockThreads) {
    return threads / WARP / warpsOf(blockThreads);
  }

  /** Each of its schedulers has a part of the registers, and a warp's must lie in one part. */
  long blocksByRegisters(long blockThreads, long threadRegisters) {
    int schedulers = capability == 60 ? 2 : 4;
    int registers = capability == 37 ? 128 << 10 : 64 << 10;
    long perWarp = roundUp(Math.max(1, threadRegisters) * WARP, REGISTER_STEP);
    return registers / schedulers / perWarp * schedulers / warpsOf(blockThreads);
  }

  /** From Ampere on, the system takes a kibibyte of each block's. */
  long blocksBySharedMemory(long blockBytes, long capacityBytes) {
    long taken = capability >= 80 ? roundUp(blockBytes + 1024, 128) : roundUp(blockBytes, 256);
    return taken == 0 ? blocks : capacityBytes / taken;
  }

  static long warpsOf(long blockThreads) {
    return roundUp(blockThreads, WARP) / WARP;
  }

  private static long roundUp(long value, int step) {
    return (value + step - 1) / step * step;
  }
}
