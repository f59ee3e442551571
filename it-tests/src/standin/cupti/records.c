// Turns what the driver does into activity records.
#include <string.h>
#include <unistd.h>

#include "activity.h"

_Static_assert(sizeof(kernel_record) <= LARGEST_RECORD && sizeof(device_record) <= LARGEST_RECORD, "");

#define ADD(record) buffers_add(&record, sizeof record, (struct timing){0})
#define ADD_OPERATION(record, span) add_operation(&record, sizeof record, offsetof(typeof(record), start), span)

static pid_t process;

__attribute__((constructor)) static void remember_process(void) { process = getpid(); }

static void add_operation(void *record, size_t size, size_t times_offset, struct span span) {
  static atomic_ullong operations;
  if (!control_is_enabled(((CUpti_Activity *)record)->kind)) return;
  uint64_t number = ++operations;
  if (is_turn(number, scenario.cupti.drop_every)) {
    buffers_count_drop();
  } else if (is_turn(number, scenario.cupti.zero_every)) {
    ledger_tallies.records_zeroed++;
    buffers_add(record, size, (struct timing){0});
  } else {
    uint64_t times[] = {machine_cupti_time(span.start), machine_cupti_time(span.end)};
    memcpy((char *)record + times_offset, times, sizeof times);
    buffers_add(record, size, (struct timing){span.start, span.end, times_offset});
  }
}

// The fields that the records of all operations have, under the same names.
#define ORIGIN(call, work, place) \
  .deviceId = place.device, .contextId = place.context, .streamId = place.stream, \
  .correlationId = call->correlation, .graphId = work->graph, .graphNodeId = work->graph_node

#define TRANSFER(work) \
  .copyKind = work->copy.direction, .srcKind = work->copy.from.kind, .dstKind = work->copy.to.kind, \
  .flags = work->async ? CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC : 0, .bytes = work->bytes

static void add_kernel(const struct api_call *call, const struct work *work, struct place place, struct span span) {
  const unsigned *grid = work->kernel.grid, *block = work->kernel.block;
  bool serial = control_is_enabled(CUPTI_ACTIVITY_KIND_KERNEL);
  kernel_record record = {
      .kind = serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
      ORIGIN(call, work, place),
      .name = work->account->name,
      .gridX = grid[0], .gridY = grid[1], .gridZ = grid[2],
      .blockX = block[0], .blockY = block[1], .blockZ = block[2],
      .registersPerThread = work->kernel.registers,
      .staticSharedMemory = work->kernel.static_shared_bytes,
      .dynamicSharedMemory = work->kernel.shared_bytes,
  };
  ADD_OPERATION(record, span);
}

static void add_copy(const struct api_call *call, const struct work *work, struct place place, struct span span) {
  copy_record record = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY, ORIGIN(call, work, place), TRANSFER(work)};
  if (call->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
    record.runtimeCorrelationId = call->correlation;
    if (scenario.cupti.split_runtime_ids) record.correlationId = trace_new_correlation();
  }
  ADD_OPERATION(record, span);
}

static void add_peer_copy(const struct api_call *call, const struct work *work, struct place place, struct span span) {
  struct place from = work->copy.from.place, to = work->copy.to.place;
  peer_copy_record record = {
      .kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
      ORIGIN(call, work, place),
      TRANSFER(work),
      .srcDeviceId = from.device, .srcContextId = from.context,
      .dstDeviceId = to.device, .dstContextId = to.context,
  };
  ADD_OPERATION(record, span);
}

static void add_fill(const struct api_call *call, const struct work *work, struct place place, struct span span) {
  fill_record record = {
      .kind = CUPTI_ACTIVITY_KIND_MEMSET,
      ORIGIN(call, work, place),
      .value = work->fill.value,
      .bytes = work->bytes,
      .flags = work->async ? CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC : 0,
      .memoryKind = work->fill.kind,
  };
  ADD_OPERATION(record, span);
}

static void work_queued(const struct api_call *call, const struct work *work, struct place place, struct span span) {
  if (work->type == WORK_KERNEL) add_kernel(call, work, place, span);
  else if (work->type == WORK_FILL) add_fill(call, work, place, span);
  else if (work->copy.direction == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) add_peer_copy(call, work, place, span);
  else add_copy(call, work, place, span);
}

static void add_external_ids(const struct api_call *call) {
  for (int kind = CUPTI_EXTERNAL_CORRELATION_KIND_UNKNOWN; kind < CUPTI_EXTERNAL_CORRELATION_KIND_SIZE; kind++) {
    uint64_t id;
    if (!external_innermost(kind, &id)) continue;
    external_record record = {
        .kind = CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
        .externalKind = kind,
        .externalId = id,
        .correlationId = call->correlation,
    };
    ADD(record);
  }
}

static void call_ended(const struct api_call *call, int result) {
  if (!control_is_traced(call)) return;
  api_record record = {
      .kind = call->kind,
      .cbid = call->cbid,
      .start = machine_cupti_time(call->start),
      .end = machine_cupti_time(machine_now()),
      .processId = process,
      .threadId = control_thread_id(),
      .correlationId = call->correlation,
      .returnValue = result,
  };
  if (control_is_enabled(CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)) add_external_ids(call);
  ADD(record);
}

static void memory_changed(const struct api_call *call, const struct memory_change *change) {
  if (!control_is_enabled(CUPTI_ACTIVITY_KIND_MEMORY2)) return;
  memory_record record = {
      .kind = CUPTI_ACTIVITY_KIND_MEMORY2,
      .memoryOperationType = change->operation,
      .memoryKind = change->kind,
      .correlationId = call->correlation,
      .address = change->address,
      .bytes = change->bytes,
      .timestamp = machine_cupti_time(machine_now()),
      .processId = process,
      .deviceId = change->place.device, .contextId = change->place.context, .streamId = change->place.stream,
      .isAsync = change->async,
  };
  ADD(record);
}

static void synchronized(const struct api_call *call, const struct synchronization *wait) {
  if (!control_is_enabled(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION)) return;
  if (wait->unfinished_query && !control_wants_unfinished_queries()) return;
  ledger_tallies.records_of_polling += wait->unfinished_query;
  synchronization_record record = {
      .kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
      .type = wait->type,
      .start = machine_cupti_time(wait->start),
      .end = machine_cupti_time(wait->end),
      .correlationId = call->correlation,
      .contextId = wait->place.context,
      .streamId = wait->place.stream,
      .cudaEventId = wait->event,
  };
  ADD(record);
}

static void add_device(int ordinal) {
  const struct board *board = board_at_ordinal(ordinal);
  device_record record = {
      .kind = CUPTI_ACTIVITY_KIND_DEVICE,
      .id = ordinal,
      .name = CUPTI_API_VERSION >= 130000 ? strdup(board->name) : board->name,  // in 13 the client may free it
      .globalMemorySize = BOARD_MEMORY,
      .numMultiprocessors = BOARD_MULTIPROCESSORS,
      .coreClockRate = BOARD_CLOCK_MHZ * 1000,
      .numThreadsPerWarp = 32,
      .computeCapabilityMajor = BOARD_MAJOR,
      .computeCapabilityMinor = BOARD_MINOR,
      .isCudaVisible = ordinal < board_visible_count(),
      .isMigEnabled = scenario.mig,
      .gpuInstanceId = scenario.mig ? BOARD_GPU_INSTANCE : UINT32_MAX,
      .computeInstanceId = scenario.mig ? BOARD_COMPUTE_INSTANCE : UINT32_MAX,
  };
  memcpy(&record.uuid, board->uuid, sizeof record.uuid);
  if (scenario.mig) memcpy(&record.migUuid, board->mig_uuid, sizeof record.migUuid);
  ADD(record);
}

static void driver_started(void) {
  if (!control_is_enabled(CUPTI_ACTIVITY_KIND_DEVICE)) return;
  for (int ordinal = 0; ordinal < scenario.devices; ordinal++) add_device(ordinal);
}

static void context_started(struct place place) {
  if (!control_is_enabled(CUPTI_ACTIVITY_KIND_CONTEXT)) return;
  context_record record = {
      .kind = CUPTI_ACTIVITY_KIND_CONTEXT,
      .contextId = place.context,
      .deviceId = place.device,
      .computeApiKind = CUPTI_ACTIVITY_COMPUTE_API_CUDA,
      .nullStreamId = place.stream,
  };
  ADD(record);
}

const struct tracer record_writer = {driver_started, context_started, call_ended,
                                     work_queued,    memory_changed,  synchronized};
