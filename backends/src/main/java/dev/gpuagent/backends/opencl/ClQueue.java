package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.Device;
import dev.gpuagent.recorder.EventPoller;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the agent knows of one of the program's command queues. */
final class ClQueue {
  final long handle;
  final Device device;

  /** Its id in a record. */
  final int track;

  /** Whether its own events carry times. */
  final boolean profiling;

  /** Set where the agent, not the program, turned profiling on. */
  final Queues.@Nullable Disguise disguise;

  final @Nullable ShadowQueue shadow;

  /** The program's references, as far as the agent saw them taken. */
  final AtomicInteger references = new AtomicInteger(1);

  /** Unlike the handle, it is never used again. */
  final int lane;

  ClQueue(
      int serial,
      long handle,
      Device device,
      int track,
      long properties,
      Queues.@Nullable Disguise disguise,
      @Nullable ShadowQueue shadow) {
    this.handle = handle;
    this.device = device;
    this.track = track;
    this.lane = EventPoller.lane(serial, (properties & Cl.OUT_OF_ORDER) == 0);
    this.profiling = (properties & Cl.PROFILING) != 0;
    this.disguise = disguise;
    this.shadow = shadow;
  }
}
