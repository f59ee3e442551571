// Allocation in stream order, from memory pools. A pool keeps nothing back: it reserves what is in use.
#include "driver.h"

struct CUmemPoolHandle_st {
  struct pooled pooled;
  bool is_default;
  uint64_t used_bytes, release_threshold;
};

static struct pool pools = {.object_size = sizeof(struct CUmemPoolHandle_st)};

static CUmemoryPool default_pool(CUdevice device) {
  static CUmemoryPool defaults[MAX_DEVICES];
  if (!defaults[device]) {
    defaults[device] = pool_take(&pools);
    defaults[device]->is_default = true;
  }
  return defaults[device];
}

static CUresult allocate(CUdeviceptr *result, size_t bytes, CUmemoryPool pool, CUstream stream) {
  TRY(stream_resolve(&stream));
  TRY(capture_check_not_capturing(stream));
  void *address;
  TRY(memory_allocate(bytes, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, stream, &address));
  if (!pool) pool = default_pool(stream->owner.context->device);
  pool->used_bytes += bytes;
  memory_find(address)->pool_bytes = &pool->used_bytes;
  *result = (CUdeviceptr)address;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  ENTER_WITH(cuMemAllocAsync, address, bytes, stream);
  return driver_leave(allocate(address, bytes, NULL, stream));
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  ENTER_WITH(cuMemAllocFromPoolAsync, address, bytes, pool, stream);
  REQUIRE(pool_holds(&pools, pool), CUDA_ERROR_INVALID_VALUE);
  return driver_leave(allocate(address, bytes, pool, stream));
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
  ENTER_WITH(cuDeviceGetDefaultMemPool, pool, device);
  CHECK(device_check(device));
  *pool = default_pool(device);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  ENTER_WITH(cuMemPoolCreate, pool, properties);
  REQUIRE(properties && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE, CUDA_ERROR_INVALID_VALUE);
  CHECK(device_check(properties->location.id));
  *pool = pool_take(&pools);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  ENTER_WITH(cuMemPoolDestroy, pool);
  REQUIRE(pool_holds(&pools, pool) && !pool->is_default, CUDA_ERROR_INVALID_VALUE);
  pool_give_back(pool);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  ENTER_WITH(cuMemPoolTrimTo, pool, bytes);
  return driver_leave(pool_holds(&pools, pool) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  ENTER_WITH(cuMemPoolSetAttribute, pool, attribute, value);
  REQUIRE(pool_holds(&pools, pool) && value, CUDA_ERROR_INVALID_VALUE);
  if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) pool->release_threshold = *(uint64_t *)value;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  ENTER_WITH(cuMemPoolGetAttribute, pool, attribute, value);
  REQUIRE(pool_holds(&pools, pool) && value, CUDA_ERROR_INVALID_VALUE);
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: *(uint64_t *)value = pool->release_threshold; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: *(uint64_t *)value = pool->used_bytes; break;
    default: return driver_leave(CUDA_ERROR_NOT_SUPPORTED);
  }
  return driver_leave(CUDA_SUCCESS);
}
