// Streams and events, whose handles are the driver's.
#include "cudart.h"

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  ENTER(cudaStreamCreate_v3020, stream);
  return LEAVE_IN_CONTEXT(cuStreamCreate(stream, CU_STREAM_DEFAULT));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  ENTER(cudaStreamCreateWithFlags_v5000, stream, flags);
  return LEAVE_IN_CONTEXT(cuStreamCreate(stream, flags));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  ENTER(cudaStreamCreateWithPriority_v5050, stream, flags, priority);
  return LEAVE_IN_CONTEXT(cuStreamCreateWithPriority(stream, flags, priority));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  ENTER(cudaStreamDestroy_v5050, stream);
  return LEAVE_IN_CONTEXT(cuStreamDestroy(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  ENTER(cudaStreamQuery_v3020, stream);
  return LEAVE_IN_CONTEXT(cuStreamQuery(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  ENTER(cudaStreamSynchronize_v3020, stream);
  return LEAVE_IN_CONTEXT(cuStreamSynchronize(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  ENTER(cudaStreamWaitEvent_v3020, stream, event, flags);
  return LEAVE_IN_CONTEXT(cuStreamWaitEvent(stream, event, flags));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  ENTER(cudaEventCreate_v3020, event);
  return LEAVE_IN_CONTEXT(cuEventCreate(event, CU_EVENT_DEFAULT));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  ENTER(cudaEventCreateWithFlags_v3020, event, flags);
  return LEAVE_IN_CONTEXT(cuEventCreate(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  ENTER(cudaEventDestroy_v3020, event);
  return LEAVE_IN_CONTEXT(cuEventDestroy(event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  ENTER(cudaEventRecord_v3020, event, stream);
  return LEAVE_IN_CONTEXT(cuEventRecord(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  ENTER(cudaEventQuery_v3020, event);
  return LEAVE_IN_CONTEXT(cuEventQuery(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  ENTER(cudaEventSynchronize_v3020, event);
  return LEAVE_IN_CONTEXT(cuEventSynchronize(event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
#if CUDART_VERSION >= 13000
  ENTER(cudaEventElapsedTime_v12080, milliseconds, start, end);
#else
  ENTER(cudaEventElapsedTime_v3020, milliseconds, start, end);
#endif
  return LEAVE_IN_CONTEXT(cuEventElapsedTime(milliseconds, start, end));
}
