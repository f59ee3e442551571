// Allocations, copies and memsets.
#include "runtime.h"

static void *address_of(JNIEnv *env, jobject pointer) { return (void *)java_target(env, pointer).offset; }

NATIVE(cudaMalloc, jobject pointer, jlong bytes) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = cudaMalloc(&address, bytes);
  java_set_pointer(env, pointer, address, 0);
  return result;
}

NATIVE(cudaMallocPitch, jobject pointer, jlongArray pitch, jlong width, jlong height) {
  NOT_NULL(pointer);
  NOT_NULL(pitch);
  void *address = NULL;
  size_t value = 0;
  jint result = cudaMallocPitch(&address, &value, width, height);
  java_set_pointer(env, pointer, address, 0);
  (*env)->SetLongArrayRegion(env, pitch, 0, 1, &(jlong){value});
  return result;
}

NATIVE(cudaMallocManaged, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = cudaMallocManaged(&address, bytes, flags);
  java_set_pointer(env, pointer, address, bytes);
  return result;
}

NATIVE(cudaMallocHost, jobject pointer, jlong bytes) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = cudaMallocHost(&address, bytes);
  java_set_pointer(env, pointer, address, bytes);
  return result;
}

NATIVE(cudaHostAlloc, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  void *address = NULL;
  jint result = cudaHostAlloc(&address, bytes, flags);
  java_set_pointer(env, pointer, address, bytes);
  return result;
}

NATIVE(cudaHostRegister, jobject pointer, jlong bytes, jint flags) {
  NOT_NULL(pointer);
  return cudaHostRegister(address_of(env, pointer), bytes, flags);
}

NATIVE(cudaHostUnregister, jobject pointer) {
  NOT_NULL(pointer);
  return cudaHostUnregister(address_of(env, pointer));
}

NATIVE(cudaFree, jobject pointer) {
  NOT_NULL(pointer);
  return cudaFree(address_of(env, pointer));
}

NATIVE(cudaFreeHost, jobject pointer) {
  NOT_NULL(pointer);
  return cudaFreeHost(address_of(env, pointer));
}

NATIVE(cudaMemGetInfo, jlongArray available, jlongArray total) {
  NOT_NULL(available);
  NOT_NULL(total);
  size_t available_bytes = 0, total_bytes = 0;
  jint result = cudaMemGetInfo(&available_bytes, &total_bytes);
  (*env)->SetLongArrayRegion(env, available, 0, 1, &(jlong){available_bytes});
  (*env)->SetLongArrayRegion(env, total, 0, 1, &(jlong){total_bytes});
  return result;
}

NATIVE(cudaMemset, jobject pointer, jint value, jlong bytes) {
  NOT_NULL(pointer);
  return cudaMemset(address_of(env, pointer), value, bytes);
}

NATIVE(cudaMemsetAsync, jobject pointer, jint value, jlong bytes, jobject stream) {
  NOT_NULL(pointer);
  return cudaMemsetAsync(address_of(env, pointer), value, bytes, java_handle(env, stream));
}

// Makes the call with the addresses of the two Pointers in `to` and `from`.
#define COPY(call) \
  NOT_NULL(destination); \
  NOT_NULL(source); \
  struct target to_target = java_target(env, destination), from_target = java_target(env, source); \
  void *to = java_pin(env, &to_target), *from = java_pin(env, &from_target); \
  jint result = call; \
  java_unpin(env, &from_target); \
  java_unpin(env, &to_target); \
  return result

NATIVE(cudaMemcpy, jobject destination, jobject source, jlong bytes, jint kind) {
  COPY(cudaMemcpy(to, from, bytes, kind));
}

NATIVE(cudaMemcpyAsync, jobject destination, jobject source, jlong bytes, jint kind, jobject stream) {
  cudaStream_t handle = java_handle(env, stream);
  COPY(cudaMemcpyAsync(to, from, bytes, kind, handle));
}

NATIVE(cudaMemcpyPeer, jobject destination, jint to_device, jobject source, jint from_device, jlong bytes) {
  COPY(cudaMemcpyPeer(to, to_device, from, from_device, bytes));
}

NATIVE(cudaMemcpyPeerAsync, jobject destination, jint to_device, jobject source, jint from_device, jlong bytes,
       jobject stream) {
  cudaStream_t handle = java_handle(env, stream);
  COPY(cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, handle));
}

NATIVE(cudaMemcpy2D, jobject destination, jlong to_pitch, jobject source, jlong from_pitch, jlong width, jlong height,
       jint kind) {
  COPY(cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind));
}

NATIVE(cudaMemcpy2DAsync, jobject destination, jlong to_pitch, jobject source, jlong from_pitch, jlong width,
       jlong height, jint kind, jobject stream) {
  cudaStream_t handle = java_handle(env, stream);
  COPY(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, handle));
}
