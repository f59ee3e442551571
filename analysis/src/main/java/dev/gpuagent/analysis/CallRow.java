package dev.gpuagent.analysis;

import org.jspecify.annotations.Nullable;

/** The calls from one line to one function of a binding, and the host's time in them. */
public record CallRow(Label label, long count, long hostNs, long failed) {
  /** The site is null when no stack was taken. */
  public record Label(@Nullable String site, String call) {}

  public CallRow plus(CallRow other) {
    return new CallRow(label, count + other.count, hostNs + other.hostNs, failed + other.failed);
  }
}
