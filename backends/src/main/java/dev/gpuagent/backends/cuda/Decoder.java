package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.HandleCache;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.DetailInterner;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads CUPTI's records where they lie, and makes objects only for a kernel that is new. Times are
 * on CUPTI's clock, and device ids are its own.
 */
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

  private final DetailInterner<Kernel> kernels;

  /** Their ids, by a hash of what describes them. */
  private final HandleCache<Long> known = new HandleCache<>(4096);

  private final CuptiBuffer buffer;
  private int index;
  private int at;
  private int kind;
  private Layout.Common operation = Layout.KERNEL;

  enum Sort {
    DEVICE,
    /** Ties a driver or runtime call to the Java call that was under way on its thread. */
    LINK,
    /** A kernel, a copy or a fill. */
    OPERATION,
    /** An allocation or a release of device memory. */
    ALLOCATION,
    /** A time in which a host thread waited for the device. */
    WAIT,
    /** One that the agent has no use for, or does not know. */
    OTHER
  }

  Decoder(CuptiBuffer buffer, DetailInterner<Kernel> kernels) {
    this.buffer = buffer;
    this.kernels = kernels;
  }

  /** The other methods speak of that record from now on. */
  Sort moveTo(int entry) {
    index = entry;
    at = buffer.offsetOf(entry);
    kind = int32(0);
    return switch (kind) {
      case Layout.Kind.KERNEL -> operation(Layout.KERNEL);
      case Layout.Kind.MEMCPY -> operation(Layout.MEMCPY);
      case Layout.Kind.PEER_MEMCPY -> operation(Layout.PEER_MEMCPY);
      case Layout.Kind.MEMSET -> operation(Layout.MEMSET);
      case Layout.Kind.EXTERNAL ->
          int32(Layout.EXTERNAL_EXTERNAL_KIND) == Cupti.CUSTOM_ID ? Sort.LINK : Sort.OTHER;
      case Layout.Kind.SYNCHRONIZATION ->
          int32(Layout.SYNCHRONIZATION_TYPE) != STREAM_WAITS_FOR_EVENT && waitNs() > 0
              ? Sort.WAIT
              : Sort.OTHER;
      case Layout.Kind.MEMORY ->
          int32(Layout.MEMORY_MEMORY_KIND) >= FIRST_DEVICE_MEMORY_KIND
              ? Sort.ALLOCATION
              : Sort.OTHER;
      case Layout.Kind.DEVICE -> Sort.DEVICE;
      default -> Sort.OTHER;
    };
  }

  int correlation() {
    return int32(
        switch (kind) {
          case Layout.Kind.EXTERNAL -> Layout.EXTERNAL_CORRELATION_ID;
          case Layout.Kind.SYNCHRONIZATION -> Layout.SYNCHRONIZATION_CORRELATION_ID;
          case Layout.Kind.MEMORY -> Layout.MEMORY_CORRELATION_ID;
          default -> operation.correlationId();
        });
  }

  /** The runtime's id for a copy, where it differs from the driver's; or 0. */
  int otherCorrelation() {
    return kind == Layout.Kind.MEMCPY ? int32(Layout.MEMCPY_RUNTIME_CORRELATION_ID) : 0;
  }

  int device() {
    return int32(
        kind == Layout.Kind.DEVICE
            ? Layout.DEVICE_ID
            : kind == Layout.Kind.MEMORY ? Layout.MEMORY_DEVICE_ID : operation.deviceId());
  }

  int stream() {
    return int32(operation.streamId());
  }

  long start() {
    return int64(kind == Layout.Kind.MEMORY ? Layout.MEMORY_TIMESTAMP : operation.start());
  }

  long end() {
    return int64(operation.end());
  }

  long externalId() {
    return int64(Layout.EXTERNAL_EXTERNAL_ID);
  }

  long waitNs() {
    return int64(Layout.SYNCHRONIZATION_END) - int64(Layout.SYNCHRONIZATION_START);
  }

  @Nullable UUID uuid() {
    int field =
        int8(Layout.DEVICE_IS_MIG_ENABLED) != 0 ? Layout.DEVICE_MIG_UUID : Layout.DEVICE_UUID;
    byte[] uuid = new byte[16];
    for (int i = 0; i < uuid.length; i++) {
      uuid[i] = (byte) int8(field + i);
    }
    return Device.uuidOf(uuid);
  }

  MemoryChanges.Allocation allocation() {
    return new MemoryChanges.Allocation(
        int32(Layout.MEMORY_MEMORY_OPERATION_TYPE) == RELEASE,
        named(MEMORY_KINDS, Layout.MEMORY_MEMORY_KIND).startsWith("managed"),
        int64(Layout.MEMORY_ADDRESS),
        int64(Layout.MEMORY_BYTES),
        start());
  }

  /** Gives a record what the operation was asked to do. */
  void describeWork(FlatRecord record) {
    if (kind == Layout.Kind.KERNEL) {
      record.kind = OperationKind.KERNEL;
      for (int i = 0; i < 3; i++) {
        record.setSize(
            i, int32(Layout.KERNEL_GRID_X + 4 * i), int32(Layout.KERNEL_BLOCK_X + 4 * i));
      }
    } else {
      record.kind = kind == Layout.Kind.MEMSET ? OperationKind.FILL : OperationKind.COPY;
      record.bytes = int64(kind == Layout.Kind.MEMSET ? Layout.MEMSET_BYTES : Layout.MEMCPY_BYTES);
    }
    long hash = hashOfKernel();
    Long id = known.get(hash);
    record.kernel = id != null ? id : intern(hash);
    long node = int64(operation.graphNodeId());
    if (node != 0) {
      record.setExtras(Extras.GRAPH_NODE, int32(operation.graphId()), node);
    }
  }

  private Sort operation(Layout.Common layout) {
    operation = layout;
    return Sort.OPERATION;
  }

  /** Of all that {@link #kernel} reads. */
  private long hashOfKernel() {
    if (kind == Layout.Kind.KERNEL) {
      long hash = buffer.entries[index] & ~CuptiBuffer.PLACE_MASK;
      hash = Hashes.stir(hash, registers());
      hash = Hashes.stir(hash, int32(Layout.KERNEL_STATIC_SHARED_MEMORY));
      hash = Hashes.stir(hash, int32(Layout.KERNEL_DYNAMIC_SHARED_MEMORY));
      return Hashes.stir(hash, chosenCapacity());
    } else if (kind == Layout.Kind.MEMSET) {
      return Hashes.stir(kind << Byte.SIZE, int8(Layout.MEMSET_MEMORY_KIND));
    }
    long hash = Hashes.stir(kind << Byte.SIZE, int8(Layout.MEMCPY_COPY_KIND));
    hash = Hashes.stir(hash, int8(Layout.MEMCPY_SRC_KIND));
    hash = Hashes.stir(hash, int8(Layout.MEMCPY_DST_KIND));
    if (kind == Layout.Kind.PEER_MEMCPY) {
      hash = Hashes.stir(hash, int32(Layout.PEER_MEMCPY_SRC_DEVICE_ID));
      hash = Hashes.stir(hash, int32(Layout.PEER_MEMCPY_DST_DEVICE_ID));
    }
    return hash;
  }

  private long intern(long hash) {
    long id = kernels.idOf(kind == Layout.Kind.KERNEL ? kernel() : transfer());
    if (DetailInterner.lasts(id)) {
      known.put(hash, id);
    }
    return id;
  }

  private Kernel kernel() {
    List<Attribute> attributes = new ArrayList<>(4);
    attributes.add(Attribute.of(Geometry.REGISTERS, registers()));
    attributes.add(Attribute.of(Geometry.STATIC_SHARED, int32(Layout.KERNEL_STATIC_SHARED_MEMORY)));
    attributes.add(
        Attribute.of(Geometry.DYNAMIC_SHARED, int32(Layout.KERNEL_DYNAMIC_SHARED_MEMORY)));
    if (chosenCapacity() > 0) {
      attributes.add(Attribute.of(Geometry.SHARED_CAPACITY, chosenCapacity()));
    }
    long name = int64(Layout.KERNEL_NAME);
    return new Kernel(name == 0 ? "kernel" : buffer.names.apply(name), attributes);
  }

  private Kernel transfer() {
    if (kind == Layout.Kind.MEMSET) {
      return new Kernel(
          "memset", List.of(memory(Attribute.DESTINATION_MEMORY, Layout.MEMSET_MEMORY_KIND)));
    }
    List<Attribute> attributes = new ArrayList<>(4);
    attributes.add(memory(Attribute.SOURCE_MEMORY, Layout.MEMCPY_SRC_KIND));
    attributes.add(memory(Attribute.DESTINATION_MEMORY, Layout.MEMCPY_DST_KIND));
    if (kind == Layout.Kind.PEER_MEMCPY) {
      attributes.add(Attribute.of("source_device", int32(Layout.PEER_MEMCPY_SRC_DEVICE_ID)));
      attributes.add(Attribute.of("destination_device", int32(Layout.PEER_MEMCPY_DST_DEVICE_ID)));
    }
    return new Kernel(named(DIRECTIONS, Layout.MEMCPY_COPY_KIND), attributes);
  }

  private int registers() {
    return (char) int64(Layout.KERNEL_REGISTERS_PER_THREAD);
  }

  /**
   * Left to itself, the driver sets up as much shared memory as the other limits let blocks use.
   */
  private int chosenCapacity() {
    boolean chosen =
        int8(Layout.KERNEL_IS_SHARED_MEMORY_CARVEOUT_REQUESTED) != 0
            || (int8(Layout.KERNEL_CACHE_CONFIG) & REQUESTED_CACHE) != 0;
    return chosen ? int32(Layout.KERNEL_SHARED_MEMORY_EXECUTED) : 0;
  }

  private Attribute memory(String name, int field) {
    return Attribute.of(name, named(MEMORY_KINDS, field));
  }

  private String named(List<String> constants, int field) {
    return constants.get(int8(field) < constants.size() ? int8(field) : 0);
  }

  private int int8(int field) {
    return (int) int64(field) & 0xFF;
  }

  private int int32(int field) {
    return (int) int64(field);
  }

  private long int64(int field) {
    return buffer.from(at + field);
  }
}
