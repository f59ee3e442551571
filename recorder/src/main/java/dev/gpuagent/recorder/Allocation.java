package dev.gpuagent.recorder;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.totals.Holders;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Memory that the program holds, and who asked for it. Its table's monitor guards it. */
final class Allocation {
  final Device device;
  final MemoryKind kind;
  final int path;
  final long range;
  final long timeNs;

  /** The one whose name its range lacks, until it has been added up. */
  @Nullable OpenRequest request;

  long bytes;

  /** More than one where it stands for those that are no longer followed singly. */
  long count = 1;

  int references = 1;

  /** Whether another handle has ever stood for some of its bytes. */
  boolean isAliased;

  /** For such a handle: that one. It has no bytes of its own then, and only spans so many. */
  long parent;

  /** Where it counts, once it has been added up. */
  volatile Holders.@Nullable Sums sums;

  volatile Holders.@Nullable Sums rangeSums;

  Allocation(Device device, MemoryKind kind, int path, long range, long timeNs, long bytes) {
    this.device = device;
    this.kind = kind;
    this.path = path;
    this.range = range;
    this.timeNs = timeNs;
    this.bytes = bytes;
  }

  /** The same for all that count alike; null until that is known. */
  @Nullable List<Holders.Sums> place() {
    Holders.Sums stack = sums;
    Holders.Sums inRange = rangeSums;
    if (stack == null || (range != 0 && inRange == null)) {
      return null;
    }
    return inRange == null ? List.of(stack) : List.of(stack, inRange);
  }

  Buffers buffers() {
    return parent == 0 ? new Buffers(count, bytes) : Buffers.NONE;
  }
}
