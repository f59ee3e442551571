package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.cuda.Activities.Allocation;
import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.backends.cuda.Activities.Run;
import dev.gpuagent.backends.cuda.Activities.Wait;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Work;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Reads CUPTI's records. */
final class Decoder {
  private static final List<String> MEMORY_KINDS =
      List.of(
          "unknown",
          "pageable",
          "pinned",
          "device",
          "array",
          "managed",
          "device-static",
          "managed-static");

  private static final List<String> DIRECTIONS =
      List.of(
          "copy",
          "host to device",
          "device to host",
          "host to array",
          "array to host",
          "array to array",
          "array to device",
          "device to array",
          "device to device",
          "host to host",
          "peer to peer");

  private static final int FIRST_DEVICE_MEMORY_KIND = 3;
  private static final int RELEASE = 2;
  private static final int REQUESTED_CACHE = 0xF;

  /** The one kind of synchronization in which a stream waits, not the host. */
  private static final int STREAM_WAITS_FOR_EVENT = 2;

  private final ByteBuffer bytes;
  private final LongFunction<String> names;
  private final Activities out;
  private int at;

  /** Kernel names lie outside the buffer, so {@code names} reads one by its address. */
  Decoder(ByteBuffer bytes, LongFunction<String> names, Activities out) {
    this.out = out;
    this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    this.names = names;
  }

  /** Passes over a record that the agent has no use for, or does not know. */
  void decode(int offset) {
    at = offset;
    switch (int32(0)) {
      case Layout.Kind.KERNEL -> kernel();
      case Layout.Kind.MEMCPY -> copy(Layout.MEMCPY, int32(Layout.MEMCPY_RUNTIME_CORRELATION_ID));
      case Layout.Kind.PEER_MEMCPY ->
          copy(
              Layout.PEER_MEMCPY,
              0,
              Attribute.of("source_device", int32(Layout.PEER_MEMCPY_SRC_DEVICE_ID)),
              Attribute.of("destination_device", int32(Layout.PEER_MEMCPY_DST_DEVICE_ID)));
      case Layout.Kind.MEMSET ->
          run(
              Layout.MEMSET,
              0,
              Work.of(OperationKind.FILL, "memset", int64(Layout.MEMSET_BYTES)),
              List.of(memory(Attribute.DESTINATION_MEMORY, Layout.MEMSET_MEMORY_KIND)));
      case Layout.Kind.EXTERNAL -> link();
      case Layout.Kind.SYNCHRONIZATION -> synchronization();
      case Layout.Kind.MEMORY -> allocation();
      case Layout.Kind.DEVICE -> device();
      default -> {}
    }
  }

  private void link() {
    if (int32(Layout.EXTERNAL_EXTERNAL_KIND) == Cupti.CUSTOM_ID) {
      out.links.add(
          new Link(int64(Layout.EXTERNAL_EXTERNAL_ID), int32(Layout.EXTERNAL_CORRELATION_ID)));
    }
  }

  private void synchronization() {
    long durationNs = int64(Layout.SYNCHRONIZATION_END) - int64(Layout.SYNCHRONIZATION_START);
    if (int32(Layout.SYNCHRONIZATION_TYPE) != STREAM_WAITS_FOR_EVENT && durationNs > 0) {
      out.waits.add(new Wait(int32(Layout.SYNCHRONIZATION_CORRELATION_ID), durationNs));
    }
  }

  private void kernel() {
    long name = int64(Layout.KERNEL_NAME);
    Work work =
        new Work(
            OperationKind.KERNEL,
            name == 0 ? "kernel" : names.apply(name),
            0,
            size(Layout.KERNEL_GRID_X),
            size(Layout.KERNEL_BLOCK_X));
    List<Attribute> attributes = new ArrayList<>(4);
    attributes.add(
        Attribute.of(Geometry.REGISTERS, bytes.getChar(at + Layout.KERNEL_REGISTERS_PER_THREAD)));
    attributes.add(Attribute.of(Geometry.STATIC_SHARED, int32(Layout.KERNEL_STATIC_SHARED_MEMORY)));
    attributes.add(
        Attribute.of(Geometry.DYNAMIC_SHARED, int32(Layout.KERNEL_DYNAMIC_SHARED_MEMORY)));
    // Left to itself, the driver sets up as much shared memory as the other limits let blocks use.
    boolean chosen =
        bytes.get(at + Layout.KERNEL_IS_SHARED_MEMORY_CARVEOUT_REQUESTED) != 0
            || (bytes.get(at + Layout.KERNEL_CACHE_CONFIG) & REQUESTED_CACHE) != 0;
    int capacity = int32(Layout.KERNEL_SHARED_MEMORY_EXECUTED);
    if (chosen && capacity > 0) {
      attributes.add(Attribute.of(Geometry.SHARED_CAPACITY, capacity));
    }
    run(Layout.KERNEL, 0, work, attributes);
  }

  private void copy(Layout.Common layout, int otherCorrelation, Attribute... more) {
    Work work =
        Work.of(
            OperationKind.COPY,
            named(DIRECTIONS, Layout.MEMCPY_COPY_KIND),
            int64(Layout.MEMCPY_BYTES));
    List<Attribute> ends =
        List.of(
            memory(Attribute.SOURCE_MEMORY, Layout.MEMCPY_SRC_KIND),
            memory(Attribute.DESTINATION_MEMORY, Layout.MEMCPY_DST_KIND));
    run(
        layout,
        otherCorrelation,
        work,
        more.length == 0 ? ends : Stream.concat(ends.stream(), Stream.of(more)).toList());
  }

  private void run(
      Layout.Common layout, int otherCorrelation, Work work, List<Attribute> attributes) {
    long node = int64(layout.graphNodeId());
    out.runs.add(
        new Run(
            int32(layout.correlationId()),
            otherCorrelation,
            int32(layout.deviceId()),
            int32(layout.streamId()),
            int64(layout.start()),
            int64(layout.end()),
            work,
            (node == 0 ? Extras.NONE : Extras.GRAPH_NODE)
                .after(attributes, int32(layout.graphId()), node)));
  }

  private void allocation() {
    if (int32(Layout.MEMORY_MEMORY_KIND) >= FIRST_DEVICE_MEMORY_KIND) {
      boolean release = int32(Layout.MEMORY_MEMORY_OPERATION_TYPE) == RELEASE;
      out.allocations.add(
          new Allocation(
              release,
              named(MEMORY_KINDS, Layout.MEMORY_MEMORY_KIND).startsWith("managed"),
              int32(Layout.MEMORY_CORRELATION_ID),
              int32(Layout.MEMORY_DEVICE_ID),
              int64(Layout.MEMORY_ADDRESS),
              int64(Layout.MEMORY_BYTES),
              int64(Layout.MEMORY_TIMESTAMP)));
    }
  }

  private void device() {
    byte[] uuid = new byte[16];
    bytes.get(
        at
            + (bytes.get(at + Layout.DEVICE_IS_MIG_ENABLED) != 0
                ? Layout.DEVICE_MIG_UUID
                : Layout.DEVICE_UUID),
        uuid);
    UUID known = Device.uuidOf(uuid);
    if (known != null) {
      out.devices.put(int32(Layout.DEVICE_ID), known);
    }
  }

  private Attribute memory(String name, int field) {
    return Attribute.of(name, named(MEMORY_KINDS, field));
  }

  private String named(List<String> constants, int field) {
    int value = Byte.toUnsignedInt(bytes.get(at + field));
    return constants.get(value < constants.size() ? value : 0);
  }

  private Dim3 size(int field) {
    return new Dim3(int32(field), int32(field + 4), int32(field + 8));
  }

  private int int32(int field) {
    return bytes.getInt(at + field);
  }

  private long int64(int field) {
    return bytes.getLong(at + field);
  }
}
