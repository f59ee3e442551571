// The inside of the stand-in libcudart. The runtime and the driver number their errors alike, so the driver's results
// pass through.
#pragma once

#include "compiler.h"
#include "driver/standin_driver.h"

// For entry points. The driver calls between ENTER and runtime_leave get CUPTI's callbacks, but no record.
#define ENTER(name, ...) \
  name##_params parameters_ = {__VA_ARGS__}; \
  trace_enter(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_##name, &parameters_)
#define ENTER_BARE(name) trace_enter(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_##name, NULL)
// For the many calls that need a context, and make one if the thread has none.
#define LEAVE_IN_CONTEXT(calls) runtime_leave((int)standin_bind_context() ?: (int)(calls))

#pragma GCC visibility push(hidden)

// error.c

cudaError_t runtime_leave(int result);

// Generated from driver_types.h. The last has no name.
extern const struct error_name {
  cudaError_t error;
  const char *name;
} error_names[];

// registry.c

// A fat binary or a library: the owner of some kernels and variables.
struct binary;

struct binary *registry_open(void);
void registry_close(struct binary *binary);
// Gives the handle of a kernel that has no address on the host.
const void *registry_add_by_name(struct binary *binary, const char *name);
// These two look in the current context.
int registry_function(const void *handle, CUfunction *function);
int registry_variable(const void *handle, CUdeviceptr *address);

#pragma GCC visibility pop
