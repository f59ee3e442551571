package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.DeviceQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the agent knows of one of the program's command queues. */
final class ClQueue {
  final long handle;
  final DeviceQueue track;

  /** Whether its own events carry times. */
  final boolean profiling;

  /** Set where the agent, not the program, turned profiling on. */
  final Queues.@Nullable Disguise disguise;

  final @Nullable ShadowQueue detour;

  /** The program's references, as far as the agent saw them taken. */
  final AtomicInteger references = new AtomicInteger(1);

  /** Unlike the handle, it is never used again. It is odd if the queue runs out of order. */
  final int lane;

  ClQueue(
      int serial,
      long handle,
      DeviceQueue track,
      long properties,
      Queues.@Nullable Disguise disguise,
      @Nullable ShadowQueue detour) {
    this.handle = handle;
    this.track = track;
    this.lane = serial << 1 | ((properties & Cl.OUT_OF_ORDER) == 0 ? 0 : 1);
    this.profiling = (properties & Cl.PROFILING) != 0;
    this.disguise = disguise;
    this.detour = detour;
  }

  static boolean isInOrder(int lane) {
    return (lane & 1) == 0;
  }
}
