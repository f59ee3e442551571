// Primary contexts: one per device, counted, with a handle that survives a reset.
#include "driver.h"

static struct primary {
  CUcontext context;
  int references;
  unsigned flags;
  bool held_by_runtime;
} primaries[MAX_DEVICES];

bool primary_is(CUcontext context) { return context && primaries[context->device].context == context; }

static CUcontext activate(CUdevice device) {
  struct primary *primary = &primaries[device];
  if (!primary->context) primary->context = context_allocate();
  if (!primary->context->id) context_start(primary->context, device);
  primary->context->flags = primary->flags;
  return primary->context;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER(cuDevicePrimaryCtxRetain);
  CHECK(device_check(device));
  primaries[device].references++;
  *context = activate(device);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ENTER(cuDevicePrimaryCtxRelease_v2);
  CHECK(device_check(device));
  struct primary *primary = &primaries[device];
  REQUIRE(primary->references > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--primary->references == 0) {
    primary->held_by_runtime = false;
    context_end(primary->context);
  }
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  ENTER(cuDevicePrimaryCtxReset_v2);
  CHECK(device_check(device));
  if (primaries[device].context) context_end(primaries[device].context);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  ENTER(cuDevicePrimaryCtxGetState);
  CHECK(device_check(device));
  *flags = primaries[device].flags;
  *active = primaries[device].context && primaries[device].context->id;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  ENTER(cuDevicePrimaryCtxSetFlags_v2);
  CHECK(device_check(device));
  primaries[device].flags = flags;
  return driver_leave(CUDA_SUCCESS);
}

static void bind_primary(CUdevice device) {
  struct primary *primary = &primaries[device];
  if (!primary->held_by_runtime) primary->references++;
  primary->held_by_runtime = true;
  context_set_top(activate(device));
}

CUresult standin_bind_device(CUdevice device) {
  if (!board_driver_started) TRY(cuInit(0));
  ENTER(cuCtxSetCurrent);
  CHECK(device_check(device));
  bind_primary(device);
  return driver_leave(CUDA_SUCCESS);
}

CUdevice standin_bound_device(void) { return context_top() ? context_top()->device : 0; }

CUresult standin_bind_context(void) {
  if (!board_driver_started) TRY(cuInit(0));
  ENTER(cuCtxGetCurrent);
  CUcontext context = context_top();
  if (!context || primary_is(context)) bind_primary(standin_bound_device());
  return driver_leave(context_current(&context));
}
