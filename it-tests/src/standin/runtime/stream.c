// Streams and events, whose handles are the driver's.
#include "runtime.h"

#define CREATE(object, type, cbid, call) \
  NOT_NULL(object); \
  type handle = NULL; \
  jint result = CALL(cbid, call); \
  java_set_handle(env, object, handle); \
  return result

NATIVE(cudaStreamCreate, jobject stream) {
  CREATE(stream, CUstream, cudaStreamCreate_v3020, cuStreamCreate(&handle, CU_STREAM_DEFAULT));
}

NATIVE(cudaStreamCreateWithFlags, jobject stream, jint flags) {
  CREATE(stream, CUstream, cudaStreamCreateWithFlags_v5000, cuStreamCreate(&handle, flags));
}

NATIVE(cudaStreamCreateWithPriority, jobject stream, jint flags, jint priority) {
  CREATE(stream, CUstream, cudaStreamCreateWithPriority_v5050, cuStreamCreateWithPriority(&handle, flags, priority));
}

NATIVE(cudaStreamDestroy, jobject stream) {
  return CALL(cudaStreamDestroy_v5050, cuStreamDestroy(java_handle(env, stream)));
}

NATIVE(cudaStreamQuery, jobject stream) { return CALL(cudaStreamQuery_v3020, cuStreamQuery(java_handle(env, stream))); }

NATIVE(cudaStreamSynchronize, jobject stream) {
  return CALL(cudaStreamSynchronize_v3020, cuStreamSynchronize(java_handle(env, stream)));
}

NATIVE(cudaStreamWaitEvent, jobject stream, jobject event, jint flags) {
  return CALL(cudaStreamWaitEvent_v3020, cuStreamWaitEvent(java_handle(env, stream), java_handle(env, event), flags));
}

NATIVE(cudaEventCreate, jobject event) {
  CREATE(event, CUevent, cudaEventCreate_v3020, cuEventCreate(&handle, CU_EVENT_DEFAULT));
}

NATIVE(cudaEventCreateWithFlags, jobject event, jint flags) {
  CREATE(event, CUevent, cudaEventCreateWithFlags_v3020, cuEventCreate(&handle, flags));
}

NATIVE(cudaEventDestroy, jobject event) { return CALL(cudaEventDestroy_v3020, cuEventDestroy(java_handle(env, event))); }

NATIVE(cudaEventRecord, jobject event, jobject stream) {
  return CALL(cudaEventRecord_v3020, cuEventRecord(java_handle(env, event), java_handle(env, stream)));
}

NATIVE(cudaEventQuery, jobject event) { return CALL(cudaEventQuery_v3020, cuEventQuery(java_handle(env, event))); }

NATIVE(cudaEventSynchronize, jobject event) {
  return CALL(cudaEventSynchronize_v3020, cuEventSynchronize(java_handle(env, event)));
}

NATIVE(cudaEventElapsedTime, jfloatArray milliseconds, jobject start, jobject end) {
  NOT_NULL(milliseconds);
  float value = 0;
  jint result =
      CALL(cudaEventElapsedTime_v3020, cuEventElapsedTime(&value, java_handle(env, start), java_handle(env, end)));
  (*env)->SetFloatArrayRegion(env, milliseconds, 0, 1, &value);
  return result;
}
