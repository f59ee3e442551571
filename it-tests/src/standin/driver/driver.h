// The inside of the stand-in libcuda. One lock guards all of it, from ENTER to driver_leave.
#pragma once

#include <pthread.h>

#include "machine/trace.h"
#include "standin_driver.h"

// JCuda imports these under their plain names, which cuda.h maps to newer versions.
#undef cuDeviceGetUuid
#undef cuEventElapsedTime

// For entry points.
#define ENTER(name) CHECK(driver_enter(CUPTI_DRIVER_TRACE_CBID_##name, NULL))
#define ENTER_WITH(name, ...) \
  name##_params parameters_ = {__VA_ARGS__}; \
  CHECK(driver_enter(CUPTI_DRIVER_TRACE_CBID_##name, &parameters_))
#define REQUIRE(condition, error) CHECK((condition) ? CUDA_SUCCESS : (error))
#define CHECK(call) \
  do { \
    CUresult error_ = (call); \
    if (error_) return driver_leave(error_); \
  } while (0)

// For their helpers.
#define TRY(call) \
  do { \
    CUresult error_ = (call); \
    if (error_) return error_; \
  } while (0)

// call.c

CUresult driver_enter(CUpti_driver_api_trace_cbid cbid, const void *parameters);
CUresult driver_leave(CUresult result);
// Waits take place in driver_leave, once the lock is free.
void driver_wait_until(uint64_t time);
void driver_wait_for_room(const struct board *board);
void driver_synchronize(CUpti_ActivitySynchronizationType type, struct place place, uint32_t event, uint64_t time);
CUresult driver_query(CUpti_ActivitySynchronizationType type, struct place place, uint32_t event, uint64_t time);

// pool.c

// The first member of whatever a handle points to.
struct pooled {
  struct pool *live_in;
  struct pooled *next_free;
};

struct pool {
  size_t object_size, free_count;
  struct pooled *oldest_free, *newest_free;
};

void *pool_take(struct pool *pool);
void pool_give_back(void *object);
bool pool_holds(const struct pool *pool, const void *object);

// device.c

CUresult device_check(CUdevice device);

// context.c

struct CUctx_st {
  struct pooled pooled;
  uint32_t id;  // 0 while destroyed; a primary context gets a new one each time it is revived
  CUdevice device;
  struct board *board;
  unsigned flags;
  CUstream legacy_stream;
  CUmodule runtime_module;
  uint64_t busy_until, blocking_streams_busy_until;
  long live_events, live_streams;
};

// Tells whether the context in which something was made has been destroyed since.
struct owner {
  CUcontext context;
  uint32_t id;
};

static inline struct owner owner_of(CUcontext context) { return (struct owner){context, context->id}; }
static inline bool owner_alive(struct owner owner) { return owner.context && owner.context->id == owner.id; }

static inline struct place context_place(CUcontext context) {
  return (struct place){context->device, context->id, CUPTI_INVALID_STREAM_ID};
}

CUresult context_current(CUcontext *context);
CUresult context_check(CUcontext context);
void context_start(CUcontext context, CUdevice device);
void context_end(CUcontext context);
CUcontext context_allocate(void);
CUcontext context_top(void);
void context_set_top(CUcontext context);

// primary.c

bool primary_is(CUcontext context);

// stream.c

struct CUstream_st {
  struct pooled pooled;
  struct owner owner;
  uint32_t id;
  unsigned flags;
  int priority;
  uint64_t busy_until;
  struct capture *capture;
  CUstream next_in_capture;
};

static inline bool stream_is_legacy(CUstream stream) { return stream == stream->owner.context->legacy_stream; }
static inline bool stream_is_blocking(CUstream stream) { return !(stream->flags & CU_STREAM_NON_BLOCKING); }

// Whether the calling thread is in a function in which the null stream is its own.
extern _Thread_local bool stream_null_is_per_thread;

CUstream stream_create(CUcontext context, unsigned flags);
// Turns a handle, which may stand for a default stream, into the stream.
CUresult stream_resolve(CUstream *stream);
struct place stream_place(CUstream stream);
uint64_t stream_ready_time(CUstream stream);
void stream_hold_until(CUstream stream, uint64_t time);
// Runs the work, or adds it to the stream's capture.
CUresult stream_submit(CUstream stream, const struct work *work);

// capture.c

CUresult capture_add(CUstream stream, const struct work *work);
uint64_t capture_id(CUstream stream);
void capture_invalidate_id(uint64_t id);
// What waiting for an event recorded in that capture does to a stream.
CUresult capture_join(CUstream stream, uint64_t id);
void capture_abandon(CUcontext context, CUstream only_stream);
CUresult capture_check_unsafe_call(void);
CUresult capture_check_context_idle(CUcontext context);
CUresult capture_check_legacy_use(CUstream stream);
CUresult capture_check_not_capturing(CUstream stream);

// graph.c

CUgraph graph_create(void);
void graph_add(CUgraph graph, const struct work *work);
void graph_destroy(CUgraph graph);

// memory.c

struct allocation {
  char *start;
  size_t bytes;
  CUpti_ActivityMemoryKind kind;
  CUcontext context;
  size_t row_bytes;  // of an array
  uint64_t *pool_bytes;  // the tally of the memory pool that it came from
  bool borrowed;  // registered host memory, which the application frees
};

CUresult memory_allocate(size_t bytes, CUpti_ActivityMemoryKind kind, CUstream async_stream, void **address);
// The allocation around the address, or NULL for pageable memory.
struct allocation *memory_find(const void *address);
void memory_release(struct allocation *allocation, CUstream async_stream);
void memory_release_all(CUcontext context);

static inline bool memory_is_host(CUpti_ActivityMemoryKind kind) {
  return kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
}

static inline bool memory_covers(const struct allocation *allocation, const void *address, size_t bytes) {
  return bytes <= (size_t)(allocation->start + allocation->bytes - (const char *)address);
}

// copy.c, fill.c

static inline uint64_t transfer_ns(const struct transfer_spec *spec, uint64_t bytes) {
  return 1000 + bytes / spec->bytes_per_ns;
}

void copy_perform(const struct work *work);
void fill_perform(const struct work *work);
