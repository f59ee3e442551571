// Allocations, copies and memsets. The direction of a copy follows from its addresses, whatever kind the caller gives.
#include "runtime.h"

static CUdeviceptr address_of(JNIEnv *env, jobject pointer) { return java_target(env, pointer).offset; }

NATIVE(cudaMalloc, jobject pointer, jlong bytes) {
  NOT_NULL(pointer);
  CUdeviceptr address = 0;
  jint result = CALL(cudaMalloc_v3020, bytes ? cuMemAlloc(&address, bytes) : CUDA_SUCCESS);
  java_set_pointer(env, pointer, (void *)address, 0);
  return result;
}

NATIVE(cudaMallocPitch, jobject pointer, jlongArray pitch, jlong width, jlong height) {
  NOT_NULL(pointer);
  NOT_NULL(pitch);
  CUdeviceptr address = 0;
  size_t value = 0;
  jint result = CALL(cudaMallocPitch_v3020, cuMemAllocPitch(&address, &value, width, height, 4));
  java_set_pointer(env, pointer, (void *)address, 0);
  (*env)->SetLongArrayRegion(env, pitch, 0, 1, &(jlong){value});
  return result;
}

NATIVE(cudaMallocManaged, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  CUdeviceptr address = 0;
  jint result = CALL(cudaMallocManaged_v6000, cuMemAllocManaged(&address, bytes, flags));
  java_set_pointer(env, pointer, (void *)address, bytes);
  return result;
}

NATIVE(cudaMallocHost, jobject pointer, jlong bytes) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = CALL(cudaMallocHost_v3020, cuMemAllocHost(&address, bytes));
  java_set_pointer(env, pointer, address, bytes);
  return result;
}

NATIVE(cudaHostAlloc, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = CALL(cudaHostAlloc_v3020, cuMemHostAlloc(&address, bytes, flags));
  java_set_pointer(env, pointer, address, bytes);
  return result;
}

NATIVE(cudaHostRegister, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  return CALL(cudaHostRegister_v4000, cuMemHostRegister((void *)address_of(env, pointer), bytes, flags));
}

NATIVE(cudaHostUnregister, jobject pointer) {
  NOT_NULL(pointer);
  return CALL(cudaHostUnregister_v4000, cuMemHostUnregister((void *)address_of(env, pointer)));
}

NATIVE(cudaFree, jobject pointer) {
  NOT_NULL(pointer);
  return CALL(cudaFree_v3020, cuMemFree(address_of(env, pointer)));
}

NATIVE(cudaFreeHost, jobject pointer) {
  NOT_NULL(pointer);
  return CALL(cudaFreeHost_v3020, cuMemFreeHost((void *)address_of(env, pointer)));
}

NATIVE(cudaMemGetInfo, jlongArray available, jlongArray total) {
  NOT_NULL(available);
  NOT_NULL(total);
  size_t available_bytes = 0, total_bytes = 0;
  jint result = CALL(cudaMemGetInfo_v3020, cuMemGetInfo(&available_bytes, &total_bytes));
  (*env)->SetLongArrayRegion(env, available, 0, 1, &(jlong){available_bytes});
  (*env)->SetLongArrayRegion(env, total, 0, 1, &(jlong){total_bytes});
  return result;
}

NATIVE(cudaMemset, jobject pointer, jint value, jlong bytes) {
  NOT_NULL(pointer);
  return CALL(cudaMemset_v3020, cuMemsetD8(address_of(env, pointer), value, bytes));
}

NATIVE(cudaMemsetAsync, jobject pointer, jint value, jlong bytes, jobject stream) {
  NOT_NULL(pointer);
  return CALL(cudaMemsetAsync_v3020, cuMemsetD8Async(address_of(env, pointer), value, bytes, java_handle(env, stream)));
}

// Makes the call with the addresses of the two Pointers in `to` and `from`.
#define COPY(cbid, call) \
  NOT_NULL(destination); \
  NOT_NULL(source); \
  struct target to_target = java_target(env, destination), from_target = java_target(env, source); \
  CUdeviceptr to = java_pin(env, &to_target), from = java_pin(env, &from_target); \
  jint result = CALL(cbid, call); \
  java_unpin(env, &from_target); \
  java_unpin(env, &to_target); \
  return result

NATIVE(cudaMemcpy, jobject destination, jobject source, jlong bytes, jint kind) {
  COPY(cudaMemcpy_v3020, cuMemcpy(to, from, bytes));
}

NATIVE(cudaMemcpyAsync, jobject destination, jobject source, jlong bytes, jint kind, jobject stream) {
  CUstream handle = java_handle(env, stream);
  COPY(cudaMemcpyAsync_v3020, cuMemcpyAsync(to, from, bytes, handle));
}

NATIVE(cudaMemcpyPeer, jobject destination, jint to_device, jobject source, jint from_device, jlong bytes) {
  COPY(cudaMemcpyPeer_v4000, cuMemcpyDtoD(to, from, bytes));
}

NATIVE(cudaMemcpyPeerAsync, jobject destination, jint to_device, jobject source, jint from_device, jlong bytes,
       jobject stream) {
  CUstream handle = java_handle(env, stream);
  COPY(cudaMemcpyPeerAsync_v4000, cuMemcpyDtoDAsync(to, from, bytes, handle));
}

NATIVE(cudaMemcpy2D, jobject destination, jlong to_pitch, jobject source, jlong from_pitch, jlong width, jlong height,
       jint kind) {
  COPY(cudaMemcpy2D_v3020, cuMemcpy2D(standin_rectangle(to, to_pitch, from, from_pitch, width, height)));
}

NATIVE(cudaMemcpy2DAsync, jobject destination, jlong to_pitch, jobject source, jlong from_pitch, jlong width,
       jlong height, jint kind, jobject stream) {
  CUstream handle = java_handle(env, stream);
  COPY(cudaMemcpy2DAsync_v3020,
       cuMemcpy2DAsync(standin_rectangle(to, to_pitch, from, from_pitch, width, height), handle));
}
