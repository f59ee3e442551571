package dev.gpuagent.backends.opencl;

import dev.gpuagent.trace.model.DeviceQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the agent knows of one of the program's command queues. */
final class ClQueue {
  final long handle;
  final DeviceQueue track;
  final boolean inOrder;

  /** Whether its own events carry times. */
  final boolean profiling;

  /** Set where the agent, not the program, turned profiling on. */
  final Queues.@Nullable Disguise disguise;

  final @Nullable Detour detour;

  /** The program's references, as far as the agent saw them taken. */
  final AtomicInteger references = new AtomicInteger(1);

  /** Commands that the collector waits for, oldest first. Only its thread may touch them. */
  final Deque<Command> pending = new ArrayDeque<>();

  ClQueue(
      long handle,
      DeviceQueue track,
      long properties,
      Queues.@Nullable Disguise disguise,
      @Nullable Detour detour) {
    this.handle = handle;
    this.track = track;
    this.inOrder = (properties & Cl.OUT_OF_ORDER) == 0;
    this.profiling = (properties & Cl.PROFILING) != 0;
    this.disguise = disguise;
    this.detour = detour;
  }
}
