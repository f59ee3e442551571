package dev.gpuagent.backends.cuda;

/**
 * Where the fields are in CUPTI's records. From 11.8 to 13.x records only grew at their ends. A
 * test compares every offset with NVIDIA's headers.
 */
final class Layout {
  private Layout() {}

  /** The number that each record begins with. */
  static final class Kind {
    static final int MEMCPY = 1;
    static final int MEMSET = 2;
    static final int DRIVER = 4;
    static final int RUNTIME = 5;
    static final int DEVICE = 8;
    static final int KERNEL = 10;
    static final int PEER_MEMCPY = 22;
    static final int SYNCHRONIZATION = 38;
    static final int EXTERNAL = 39;
    static final int MEMORY = 49;

    private Kind() {}
  }

  /** The fields that every kind of device operation has. */
  record Common(
      int start,
      int end,
      int deviceId,
      int streamId,
      int correlationId,
      int graphNodeId,
      int graphId) {}

  static final Common KERNEL = new Common(16, 24, 40, 48, 92, 144, 156);
  static final int KERNEL_CACHE_CONFIG = 4;
  static final int KERNEL_REGISTERS_PER_THREAD = 6;
  static final int KERNEL_GRID_X = 52;
  static final int KERNEL_BLOCK_X = 64;
  static final int KERNEL_STATIC_SHARED_MEMORY = 76;
  static final int KERNEL_DYNAMIC_SHARED_MEMORY = 80;
  static final int KERNEL_NAME = 104;
  static final int KERNEL_IS_SHARED_MEMORY_CARVEOUT_REQUESTED = 137;
  static final int KERNEL_SHARED_MEMORY_EXECUTED = 140;

  static final Common MEMCPY = new Common(16, 24, 32, 40, 44, 64, 72);
  static final int MEMCPY_COPY_KIND = 4;
  static final int MEMCPY_SRC_KIND = 5;
  static final int MEMCPY_DST_KIND = 6;
  static final int MEMCPY_BYTES = 8;
  static final int MEMCPY_RUNTIME_CORRELATION_ID = 48;

  /** A peer copy begins like any other. */
  static final Common PEER_MEMCPY = new Common(16, 24, 32, 40, 60, 72, 80);

  static final int PEER_MEMCPY_SRC_DEVICE_ID = 44;
  static final int PEER_MEMCPY_DST_DEVICE_ID = 52;

  static final Common MEMSET = new Common(16, 24, 32, 40, 44, 64, 72);
  static final int MEMSET_BYTES = 8;
  static final int MEMSET_MEMORY_KIND = 50;

  static final int MEMORY_MEMORY_OPERATION_TYPE = 4;
  static final int MEMORY_MEMORY_KIND = 8;
  static final int MEMORY_CORRELATION_ID = 12;
  static final int MEMORY_ADDRESS = 16;
  static final int MEMORY_BYTES = 24;
  static final int MEMORY_TIMESTAMP = 32;
  static final int MEMORY_DEVICE_ID = 52;

  static final int EXTERNAL_EXTERNAL_KIND = 4;
  static final int EXTERNAL_EXTERNAL_ID = 8;
  static final int EXTERNAL_CORRELATION_ID = 16;

  static final int SYNCHRONIZATION_TYPE = 4;
  static final int SYNCHRONIZATION_START = 8;
  static final int SYNCHRONIZATION_END = 16;
  static final int SYNCHRONIZATION_CORRELATION_ID = 24;

  static final int DEVICE_ID = 112;
  static final int DEVICE_UUID = 120;
  static final int DEVICE_IS_MIG_ENABLED = 145;
  static final int DEVICE_MIG_UUID = 160;
}
