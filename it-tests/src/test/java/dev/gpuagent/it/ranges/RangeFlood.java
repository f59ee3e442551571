package dev.gpuagent.it.ranges;

/** For the benchmark. Arguments: the ranges, and after how many of them it launches. */
public final class RangeFlood {
  private RangeFlood() {}

  public static void main(String[] arguments) {
    Stages.openDevice();
    Stages.flood(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]), false);
    Stages.finish();
  }
}
