package dev.gpuagent.backends;

/** Names a compute capability. */
public final class NvidiaArchitecture {
  private NvidiaArchitecture() {}

  public static String of(int major, int minor) {
    String family =
        switch (major) {
          case 3 -> "Kepler ";
          case 5 -> "Maxwell ";
          case 6 -> "Pascal ";
          case 7 -> minor < 5 ? "Volta " : "Turing ";
          case 8 -> minor < 9 ? "Ampere " : "Ada ";
          case 9 -> "Hopper ";
          case 10, 11, 12 -> "Blackwell ";
          default -> "";
        };
    return family + "sm_" + major + minor;
  }
}
