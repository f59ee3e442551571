// The thread's last error, and the names of errors.
#include "cudart.h"

static _Thread_local cudaError_t last_error;

cudaError_t runtime_leave(int result) {
  if (result && result != cudaErrorNotReady) last_error = result;
  return trace_leave(result);
}

cudaError_t cudaPeekAtLastError(void) {
  ENTER_BARE(cudaPeekAtLastError_v3020);
  return trace_leave(last_error);
}

cudaError_t cudaGetLastError(void) {
  ENTER_BARE(cudaGetLastError_v3020);
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return trace_leave(error);
}

const char *cudaGetErrorName(cudaError_t error) {
  const struct error_name *entry = error_names;
  while (entry->name && entry->error != error) entry++;
  return entry->name ? entry->name : "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) { return cudaGetErrorName(error); }
