// Streams and events.
#include "runtime.h"

#define CREATE(object, type, call) \
  NOT_NULL(object); \
  type handle = NULL; \
  jint result = call; \
  java_set_handle(env, object, handle); \
  return result

NATIVE(cudaStreamCreate, jobject stream) { CREATE(stream, cudaStream_t, cudaStreamCreate(&handle)); }

NATIVE(cudaStreamCreateWithFlags, jobject stream, jint flags) {
  CREATE(stream, cudaStream_t, cudaStreamCreateWithFlags(&handle, flags));
}

NATIVE(cudaStreamCreateWithPriority, jobject stream, jint flags, jint priority) {
  CREATE(stream, cudaStream_t, cudaStreamCreateWithPriority(&handle, flags, priority));
}

NATIVE(cudaStreamDestroy, jobject stream) { return cudaStreamDestroy(java_handle(env, stream)); }

NATIVE(cudaStreamQuery, jobject stream) { return cudaStreamQuery(java_handle(env, stream)); }

NATIVE(cudaStreamSynchronize, jobject stream) { return cudaStreamSynchronize(java_handle(env, stream)); }

NATIVE(cudaStreamWaitEvent, jobject stream, jobject event, jint flags) {
  return cudaStreamWaitEvent(java_handle(env, stream), java_handle(env, event), flags);
}

NATIVE(cudaEventCreate, jobject event) { CREATE(event, cudaEvent_t, cudaEventCreate(&handle)); }

NATIVE(cudaEventCreateWithFlags, jobject event, jint flags) {
  CREATE(event, cudaEvent_t, cudaEventCreateWithFlags(&handle, flags));
}

NATIVE(cudaEventDestroy, jobject event) { return cudaEventDestroy(java_handle(env, event)); }

NATIVE(cudaEventRecord, jobject event, jobject stream) {
  return cudaEventRecord(java_handle(env, event), java_handle(env, stream));
}

NATIVE(cudaEventQuery, jobject event) { return cudaEventQuery(java_handle(env, event)); }

NATIVE(cudaEventSynchronize, jobject event) { return cudaEventSynchronize(java_handle(env, event)); }

NATIVE(cudaEventElapsedTime, jfloatArray milliseconds, jobject start, jobject end) {
  NOT_NULL(milliseconds);
  float value = 0;
  jint result = cudaEventElapsedTime(&value, java_handle(env, start), java_handle(env, end));
  (*env)->SetFloatArrayRegion(env, milliseconds, 0, 1, &value);
  return result;
}
