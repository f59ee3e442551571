// Allocations and pools.
#include "cudart.h"

// The driver refuses an allocation of no bytes, and the runtime gives a null pointer for it.
#define UNLESS_EMPTY(address, bytes, call) ((bytes) ? (call) : (*(address) = NULL, CUDA_SUCCESS))

cudaError_t cudaMalloc(void **address, size_t bytes) {
  ENTER(cudaMalloc_v3020, address, bytes);
  return LEAVE_IN_CONTEXT(UNLESS_EMPTY(address, bytes, cuMemAlloc((CUdeviceptr *)address, bytes)));
}

cudaError_t cudaMallocPitch(void **address, size_t *pitch, size_t width, size_t height) {
  ENTER(cudaMallocPitch_v3020, address, pitch, width, height);
  return LEAVE_IN_CONTEXT(cuMemAllocPitch((CUdeviceptr *)address, pitch, width, height, 4));
}

cudaError_t cudaMallocManaged(void **address, size_t bytes, unsigned flags) {
  ENTER(cudaMallocManaged_v6000, address, bytes, flags);
  return LEAVE_IN_CONTEXT(cuMemAllocManaged((CUdeviceptr *)address, bytes, flags));
}

cudaError_t cudaFree(void *address) {
  ENTER(cudaFree_v3020, address);
  return LEAVE_IN_CONTEXT(cuMemFree((CUdeviceptr)address));
}

cudaError_t cudaMallocHost(void **address, size_t bytes) {
  ENTER(cudaMallocHost_v3020, address, bytes);
  return LEAVE_IN_CONTEXT(UNLESS_EMPTY(address, bytes, cuMemAllocHost(address, bytes)));
}

cudaError_t cudaHostAlloc(void **address, size_t bytes, unsigned flags) {
  ENTER(cudaHostAlloc_v3020, address, bytes, flags);
  return LEAVE_IN_CONTEXT(UNLESS_EMPTY(address, bytes, cuMemHostAlloc(address, bytes, flags)));
}

cudaError_t cudaFreeHost(void *address) {
  ENTER(cudaFreeHost_v3020, address);
  return LEAVE_IN_CONTEXT(cuMemFreeHost(address));
}

cudaError_t cudaHostRegister(void *address, size_t bytes, unsigned flags) {
  ENTER(cudaHostRegister_v4000, address, bytes, flags);
  return LEAVE_IN_CONTEXT(cuMemHostRegister(address, bytes, flags));
}

cudaError_t cudaHostUnregister(void *address) {
  ENTER(cudaHostUnregister_v4000, address);
  return LEAVE_IN_CONTEXT(cuMemHostUnregister(address));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  ENTER(cudaMemGetInfo_v3020, available, total);
  return LEAVE_IN_CONTEXT(cuMemGetInfo(available, total));
}

cudaError_t cudaMallocAsync(void **address, size_t bytes, cudaStream_t stream) {
  ENTER(cudaMallocAsync_v11020, address, bytes, stream);
  return LEAVE_IN_CONTEXT(UNLESS_EMPTY(address, bytes, cuMemAllocAsync((CUdeviceptr *)address, bytes, stream)));
}

cudaError_t cudaMallocFromPoolAsync(void **address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  ENTER(cudaMallocFromPoolAsync_v11020, address, bytes, pool, stream);
  return LEAVE_IN_CONTEXT(
      UNLESS_EMPTY(address, bytes, cuMemAllocFromPoolAsync((CUdeviceptr *)address, bytes, pool, stream)));
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream) {
  ENTER(cudaFreeAsync_v11020, address, stream);
  return LEAVE_IN_CONTEXT(cuMemFreeAsync((CUdeviceptr)address, stream));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  ENTER(cudaDeviceGetDefaultMemPool_v11020, pool, device);
  return LEAVE_IN_CONTEXT(cuDeviceGetDefaultMemPool(pool, device));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
  ENTER(cudaMemPoolCreate_v11020, pool, properties);
  return LEAVE_IN_CONTEXT(cuMemPoolCreate(pool, (const CUmemPoolProps *)properties));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  ENTER(cudaMemPoolDestroy_v11020, pool);
  return LEAVE_IN_CONTEXT(cuMemPoolDestroy(pool));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  ENTER(cudaMemPoolTrimTo_v11020, pool, bytes);
  return LEAVE_IN_CONTEXT(cuMemPoolTrimTo(pool, bytes));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
  ENTER(cudaMemPoolSetAttribute_v11020, pool, attribute, value);
  return LEAVE_IN_CONTEXT(cuMemPoolSetAttribute(pool, (CUmemPool_attribute)attribute, value));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
  ENTER(cudaMemPoolGetAttribute_v11020, pool, attribute, value);
  return LEAVE_IN_CONTEXT(cuMemPoolGetAttribute(pool, (CUmemPool_attribute)attribute, value));
}
