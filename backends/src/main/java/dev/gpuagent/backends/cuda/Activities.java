package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Work;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;

/** What one of CUPTI's buffers says. Times are on CUPTI's clock, and device ids are its own. */
final class Activities {
  final Queue<Run> runs = new ArrayDeque<>();
  final Queue<Link> links = new ArrayDeque<>();
  final Queue<Wait> waits = new ArrayDeque<>();
  final Queue<Allocation> allocations = new ArrayDeque<>();
  final Map<Integer, UUID> devices = new HashMap<>();

  /** Buffers are numbered as they are requested. */
  long sequence;

  /** False if CUPTI could not step to the buffer's end. */
  boolean whole = true;

  /** Whether the recorder knows that its operations must come. */
  boolean expected;

  /**
   * A kernel, a copy or a fill.
   *
   * @param otherCorrelation the runtime's id for a copy, where it differs from the driver's; or 0
   */
  record Run(
      int correlation,
      int otherCorrelation,
      int device,
      int stream,
      long start,
      long end,
      Work work,
      List<Attribute> attributes) {}

  /** Ties a driver or runtime call to the Java call that was under way on its thread. */
  record Link(long externalId, int correlation) {}

  /** A time in which a host thread waited for the device. */
  record Wait(int correlation, long durationNs) {}

  /** An allocation or a release of device memory. */
  record Allocation(
      boolean release,
      boolean managed,
      int correlation,
      int device,
      long address,
      long bytes,
      long time) {}
}
