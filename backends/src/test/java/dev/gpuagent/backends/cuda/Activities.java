package dev.gpuagent.backends.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** The records of a buffer, as a test makes them up. */
final class Activities {
  private static final int RECORD_BYTES = 160;

  final Queue<Run> runs = new ArrayDeque<>();
  final Queue<Link> links = new ArrayDeque<>();
  final Queue<Allocation> allocations = new ArrayDeque<>();
  final Queue<Wait> waits = new ArrayDeque<>();
  long sequence;
  boolean whole = true;

  /** It is written as a kernel, of which only the name is told. */
  record Run(int correlation, long start, long end, String name) {}

  record Link(long externalId, int correlation) {}

  record Wait(int correlation, long durationNs) {}

  record Allocation(
      boolean release,
      boolean managed,
      int correlation,
      int device,
      long address,
      long bytes,
      long time) {}

  boolean isEmpty() {
    return runs.isEmpty() && links.isEmpty() && allocations.isEmpty() && waits.isEmpty();
  }

  /** Moves as many as fit. A kernel's name is at its place in {@code names}, plus 1. */
  void moveTo(CuptiBuffer buffer, List<String> names) {
    ByteBuffer bytes =
        ByteBuffer.allocate(CuptiBuffer.WORDS * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    buffer.count = 0;
    for (int at = 0; !isEmpty() && at + RECORD_BYTES <= bytes.limit(); at += RECORD_BYTES) {
      long entry = at / Long.BYTES;
      if (!links.isEmpty()) {
        Link link = links.remove();
        bytes.putInt(at, Layout.Kind.EXTERNAL);
        bytes.putInt(at + Layout.EXTERNAL_EXTERNAL_KIND, Cupti.CUSTOM_ID);
        bytes.putLong(at + Layout.EXTERNAL_EXTERNAL_ID, link.externalId);
        bytes.putInt(at + Layout.EXTERNAL_CORRELATION_ID, link.correlation);
      } else if (!runs.isEmpty()) {
        Run run = runs.remove();
        if (!names.contains(run.name)) {
          names.add(run.name);
        }
        long name = names.indexOf(run.name) + 1;
        entry += name * (CuptiBuffer.PLACE_MASK + 1);
        bytes.putInt(at, Layout.Kind.KERNEL).putLong(at + Layout.KERNEL_NAME, name);
        bytes.putInt(at + Layout.KERNEL.correlationId(), run.correlation);
        bytes.putLong(at + Layout.KERNEL.start(), run.start);
        bytes.putLong(at + Layout.KERNEL.end(), run.end);
      } else if (!waits.isEmpty()) {
        Wait wait = waits.remove();
        bytes.putInt(at, Layout.Kind.SYNCHRONIZATION);
        bytes.putInt(at + Layout.SYNCHRONIZATION_CORRELATION_ID, wait.correlation);
        bytes.putLong(at + Layout.SYNCHRONIZATION_END, wait.durationNs);
      } else {
        write(allocations.remove(), bytes, at);
      }
      buffer.entries[buffer.count++] = entry;
    }
    bytes.asLongBuffer().get(buffer.words);
    buffer.sequence = isEmpty() ? sequence : -1;
    buffer.whole = whole || !isEmpty();
  }

  /** The numbers are those of CUpti_ActivityMemoryOperationType and CUpti_ActivityMemoryKind. */
  private static void write(Allocation change, ByteBuffer bytes, int at) {
    bytes.putInt(at, Layout.Kind.MEMORY);
    bytes.putInt(at + Layout.MEMORY_MEMORY_OPERATION_TYPE, change.release ? 2 : 1);
    bytes.putInt(at + Layout.MEMORY_MEMORY_KIND, change.managed ? 5 : 3);
    bytes.putInt(at + Layout.MEMORY_CORRELATION_ID, change.correlation);
    bytes.putInt(at + Layout.MEMORY_DEVICE_ID, change.device);
    bytes.putLong(at + Layout.MEMORY_ADDRESS, change.address);
    bytes.putLong(at + Layout.MEMORY_BYTES, change.bytes);
    bytes.putLong(at + Layout.MEMORY_TIMESTAMP, change.time);
  }
}
