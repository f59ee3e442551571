package dev.gpuagent.api;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Names a stretch of one thread's work. It shows on the timeline, and reports add up the GPU time
 * and energy of all that the thread launches within it. Ranges nest.
 *
 * <pre>{@code
 * try (GpuRange range = GpuRange.open("training step")) {
 *   ...
 * }
 * }</pre>
 */
public final class GpuRange implements AutoCloseable {
  private final @Nullable Object token;

  private GpuRange(@Nullable Object token) {
    this.token = token;
  }

  public static GpuRange open(String name) {
    return new GpuRange(Agent.openRange(requireNonNull(name, "name")));
  }

  /** Closing it again does nothing. */
  @Override
  public void close() {
    if (token != null) {
      Agent.closeRange(token);
    }
  }
}
