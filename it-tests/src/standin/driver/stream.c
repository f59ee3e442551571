// Streams. A stream is the time until which it is busy; the legacy stream and the blocking ones wait for each other.
#include "driver.h"

static struct pool streams = {.object_size = sizeof(struct CUstream_st)};
static uint32_t last_id = 6;  // real stream ids start at 7, which keeps them apart from device and context ids

static _Thread_local CUstream per_thread[MAX_DEVICES];
_Thread_local bool stream_null_is_per_thread;

CUstream stream_create(CUcontext context, unsigned flags) {
  CUstream stream = pool_take(&streams);
  stream->owner = owner_of(context);
  stream->id = ++last_id;
  stream->flags = flags;
  return stream;
}

CUresult stream_resolve(CUstream *stream) {
  if (*stream && *stream != CU_STREAM_LEGACY && *stream != CU_STREAM_PER_THREAD) {
    if (!pool_holds(&streams, *stream)) return CUDA_ERROR_INVALID_HANDLE;
    return owner_alive((*stream)->owner) ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  }
  CUcontext context;
  TRY(context_current(&context));
  if (*stream == CU_STREAM_PER_THREAD || (!*stream && stream_null_is_per_thread)) {
    CUstream *own = &per_thread[context->device];
    if (!*own || (*own)->owner.id != context->id) *own = stream_create(context, CU_STREAM_DEFAULT);
    *stream = *own;
  } else {
    *stream = context->legacy_stream;
  }
  return CUDA_SUCCESS;
}

struct place stream_place(CUstream stream) {
  return (struct place){stream->owner.context->device, stream->owner.id, stream->id};
}

uint64_t stream_ready_time(CUstream stream) {
  CUcontext context = stream->owner.context;
  if (stream_is_legacy(stream)) return context->blocking_streams_busy_until;
  return later(stream->busy_until, stream_is_blocking(stream) ? context->legacy_stream->busy_until : 0);
}

void stream_hold_until(CUstream stream, uint64_t time) {
  CUcontext context = stream->owner.context;
  stream->busy_until = later(stream_ready_time(stream), time);
  context->busy_until = later(context->busy_until, stream->busy_until);
  if (stream_is_blocking(stream)) {
    context->blocking_streams_busy_until = later(context->blocking_streams_busy_until, stream->busy_until);
  }
}

CUresult stream_submit(CUstream stream, const struct work *work) {
  if (stream->capture) return capture_add(stream, work);
  TRY(capture_check_legacy_use(stream));
  struct span span = timeline_submit(work->account, stream_ready_time(stream), work->ns, work->bytes);
  stream_hold_until(stream, span.end);
  if (span.queue_full) driver_wait_for_room(&boards[work->account->board]);
  // Kernels compute nothing, so moving the bytes now gives the same contents as moving them in stream order.
  if (work->type == WORK_COPY) copy_perform(work);
  if (work->type == WORK_FILL) fill_perform(work);
  trace_work(work, stream_place(stream), span);
  return CUDA_SUCCESS;
}

static CUresult create(CUstream *stream, unsigned flags, int priority) {
  CUcontext context;
  TRY(context_current(&context));
  if (flags & ~CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
  *stream = stream_create(context, flags);
  (*stream)->priority = priority;
  context->live_streams++;
  ledger_tallies.streams_created++;
  ledger_tallies.streams_live++;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER(cuStreamCreate);
  return driver_leave(create(stream, flags, 0));
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  ENTER(cuStreamCreateWithPriority);
  return driver_leave(create(stream, flags, priority));
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  ENTER(cuStreamDestroy_v2);
  CUstream stream = handle;
  CHECK(stream_resolve(&stream));
  REQUIRE(stream == handle, CUDA_ERROR_INVALID_HANDLE);
  capture_abandon(stream->owner.context, stream);
  stream->owner.context->live_streams--;
  ledger_tallies.streams_live--;
  pool_give_back(stream);
  return driver_leave(CUDA_SUCCESS);
}

static CUresult resolve_for_waiting(CUstream *stream) {
  TRY(stream_resolve(stream));
  TRY(capture_check_not_capturing(*stream));
  return capture_check_legacy_use(*stream);
}

CUresult cuStreamQuery(CUstream stream) {
  ENTER(cuStreamQuery);
  CHECK(resolve_for_waiting(&stream));
  return driver_leave(driver_query(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, stream_place(stream),
                                   CUPTI_SYNCHRONIZATION_INVALID_VALUE, stream_ready_time(stream)));
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(cuStreamSynchronize);
  CHECK(resolve_for_waiting(&stream));
  driver_synchronize(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, stream_place(stream),
                     CUPTI_SYNCHRONIZATION_INVALID_VALUE, stream_ready_time(stream));
  return driver_leave(CUDA_SUCCESS);
}

// The caller waits and runs the function itself, which keeps the stream's order without a thread.
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
  ENTER(cuLaunchHostFunc);
  REQUIRE(function, CUDA_ERROR_INVALID_VALUE);
  CHECK(resolve_for_waiting(&stream));
  driver_wait_until(stream_ready_time(stream));
  CUresult result = driver_leave(CUDA_SUCCESS);
  function(data);
  return result;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  ENTER(cuStreamGetCtx);
  CHECK(stream_resolve(&stream));
  *context = stream->owner.context;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) {
  ENTER(cuStreamGetId);
  CHECK(stream_resolve(&stream));
  *id = stream->id;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
  ENTER(cuStreamGetFlags);
  CHECK(stream_resolve(&stream));
  *flags = stream->flags;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
  ENTER(cuStreamGetPriority);
  CHECK(stream_resolve(&stream));
  *priority = stream->priority;
  return driver_leave(CUDA_SUCCESS);
}
