package dev.gpuagent.model;

/** How an operation was timed, the most exact way first. */
public enum Timing implements Labelled {
  /** By the device's own stamps for this one operation. */
  DEVICE("", ""),
  CUDA_EVENTS(
      "[events]", "timed with CUDA events, not CUPTI, so each time includes some of the launch."),
  SPAN(
      "[span]",
      "the time from before the first kernel of a library call or a command buffer until after its last.");

  /** What follows a kernel's name in a table, and what that means. */
  public final String mark;

  public final String meaning;

  Timing(String mark, String meaning) {
    this.mark = mark;
    this.meaning = meaning;
  }
}
