#include "driver.h"

enum { MAX_STACK = 64 };

static struct pool contexts = {.object_size = sizeof(struct CUctx_st)};
static uint32_t last_id;

static _Thread_local CUcontext stack[MAX_STACK];
static _Thread_local int depth;

CUcontext context_allocate(void) { return pool_take(&contexts); }

void context_start(CUcontext context, CUdevice device) {
  context->id = ++last_id;
  context->device = device;
  context->board = board_at_ordinal(device);
  context->board->contexts++;
  context->legacy_stream = stream_create(context, CU_STREAM_DEFAULT);
  trace_context_started(stream_place(context->legacy_stream));
}

// The struct stays, so that a handle that outlives its context can be told from a good one.
void context_end(CUcontext context) {
  if (!context->id) return;
  driver_wait_until(context->busy_until);
  capture_abandon(context, NULL);
  memory_release_all(context);
  pool_give_back(context->legacy_stream);
  ledger_tallies.events_live -= context->live_events;
  ledger_tallies.events_orphaned += context->live_events;
  ledger_tallies.streams_live -= context->live_streams;
  context->live_events = context->live_streams = 0;
  trace_context_ended(context->id);
  context->board->contexts--;
  context->runtime_module = NULL;
  context->id = 0;
}

CUcontext context_top(void) { return depth ? stack[depth - 1] : NULL; }

void context_set_top(CUcontext context) {
  if (depth) depth--;
  if (context) stack[depth++] = context;
}

CUresult context_check(CUcontext context) {
  if (!pool_holds(&contexts, context)) return CUDA_ERROR_INVALID_CONTEXT;
  return context->id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult context_current(CUcontext *context) { return context_check(*context = context_top()); }

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
  ENTER(cuCtxCreate_v2);
  CHECK(device_check(device));
  REQUIRE(depth < MAX_STACK, CUDA_ERROR_OUT_OF_MEMORY);
  *context = stack[depth++] = context_allocate();
  (*context)->flags = flags;
  context_start(*context, device);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  ENTER(cuCtxDestroy_v2);
  CHECK(context_check(context));
  REQUIRE(!primary_is(context), CUDA_ERROR_INVALID_CONTEXT);
  context_end(context);
  if (context_top() == context) depth--;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  ENTER(cuCtxGetCurrent);
  *context = context_top();
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER(cuCtxSetCurrent);
  if (context && !primary_is(context)) CHECK(context_check(context));
  context_set_top(context);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  ENTER(cuCtxPushCurrent_v2);
  if (!primary_is(context)) CHECK(context_check(context));
  REQUIRE(depth < MAX_STACK, CUDA_ERROR_OUT_OF_MEMORY);
  stack[depth++] = context;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  ENTER(cuCtxPopCurrent_v2);
  REQUIRE(depth > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (context) *context = context_top();
  depth--;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxGetDevice(CUdevice *device) {
  ENTER(cuCtxGetDevice);
  CUcontext context;
  CHECK(context_current(&context));
  *device = context->device;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxGetFlags(unsigned *flags) {
  ENTER(cuCtxGetFlags);
  CUcontext context;
  CHECK(context_current(&context));
  *flags = context->flags;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  ENTER(cuCtxGetId);
  CHECK(context ? context_check(context) : context_current(&context));
  *id = context->id;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  ENTER(cuCtxEnablePeerAccess);
  CUcontext context;
  CHECK(context_current(&context));
  CHECK(context_check(peer));
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  return driver_leave(context->device == peer->device ? CUDA_ERROR_PEER_ACCESS_UNSUPPORTED : CUDA_SUCCESS);
}

CUresult cuCtxSynchronize(void) {
  ENTER(cuCtxSynchronize);
  CUcontext context;
  CHECK(context_current(&context));
  CHECK(capture_check_context_idle(context));
  driver_synchronize(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, context_place(context),
                     CUPTI_SYNCHRONIZATION_INVALID_VALUE, context->busy_until);
  return driver_leave(CUDA_SUCCESS);
}
