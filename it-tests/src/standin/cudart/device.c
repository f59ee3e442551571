// Devices and versions. Asking about them creates no context.
#include "cudart.h"

cudaError_t cudaDriverGetVersion(int *version) {
  ENTER(cudaDriverGetVersion_v3020, version);
  return runtime_leave(cuDriverGetVersion(version));
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  ENTER(cudaRuntimeGetVersion_v3020, version);
  if (!version) return runtime_leave(cudaErrorInvalidValue);
  *version = CUDART_VERSION;
  return runtime_leave(cudaSuccess);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *status) {
  ENTER(cudaGetDriverEntryPoint_v11030, name, function, flags, status);
  return runtime_leave(
      cuGetProcAddress(name, function, CUDART_VERSION, flags, (CUdriverProcAddressQueryResult *)status));
}

cudaError_t cudaGetDeviceCount(int *count) {
  ENTER(cudaGetDeviceCount_v3020, count);
  *count = 0;
  return runtime_leave((int)(cuInit(0) ?: cuDeviceGetCount(count)));
}

cudaError_t cudaGetDevice(int *device) {
  ENTER(cudaGetDevice_v3020, device);
  *device = standin_bound_device();
  return runtime_leave(cuInit(0));
}

cudaError_t cudaSetDevice(int device) {
  ENTER(cudaSetDevice_v3020, device);
  return runtime_leave(standin_bind_device(device));
}

cudaError_t cudaDeviceSynchronize(void) {
  ENTER_BARE(cudaDeviceSynchronize_v3020);
  return LEAVE_IN_CONTEXT(cuCtxSynchronize());
}

cudaError_t cudaDeviceReset(void) {
  ENTER_BARE(cudaDeviceReset_v3020);
  return runtime_leave((int)(cuInit(0) ?: cuDevicePrimaryCtxReset(standin_bound_device())));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  ENTER(cudaDeviceGetAttribute_v5000, value, attribute, device);
  return runtime_leave((int)(cuInit(0) ?: cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device)));
}

static int attribute_of(int device, CUdevice_attribute attribute) {
  int value = 0;
  cuDeviceGetAttribute(&value, attribute, device);
  return value;
}

static CUresult describe(struct cudaDeviceProp *properties, int device) {
#define OF(name) attribute_of(device, CU_DEVICE_ATTRIBUTE_##name)
  *properties = (struct cudaDeviceProp){
      .major = OF(COMPUTE_CAPABILITY_MAJOR),
      .minor = OF(COMPUTE_CAPABILITY_MINOR),
      .multiProcessorCount = OF(MULTIPROCESSOR_COUNT),
      .warpSize = OF(WARP_SIZE),
      .maxThreadsPerBlock = OF(MAX_THREADS_PER_BLOCK),
      .maxThreadsDim = {OF(MAX_BLOCK_DIM_X), OF(MAX_BLOCK_DIM_Y), OF(MAX_BLOCK_DIM_Z)},
      .maxGridSize = {OF(MAX_GRID_DIM_X), OF(MAX_GRID_DIM_Y), OF(MAX_GRID_DIM_Z)},
      .maxThreadsPerMultiProcessor = OF(MAX_THREADS_PER_MULTIPROCESSOR),
      .maxBlocksPerMultiProcessor = OF(MAX_BLOCKS_PER_MULTIPROCESSOR),
      .sharedMemPerBlock = OF(MAX_SHARED_MEMORY_PER_BLOCK),
      .sharedMemPerBlockOptin = OF(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .sharedMemPerMultiprocessor = OF(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .regsPerBlock = OF(MAX_REGISTERS_PER_BLOCK),
      .regsPerMultiprocessor = OF(MAX_REGISTERS_PER_MULTIPROCESSOR),
      .totalConstMem = OF(TOTAL_CONSTANT_MEMORY),
      .l2CacheSize = OF(L2_CACHE_SIZE),
      .pciBusID = OF(PCI_BUS_ID),
      .asyncEngineCount = OF(ASYNC_ENGINE_COUNT),
      .concurrentKernels = OF(CONCURRENT_KERNELS),
      .cooperativeLaunch = OF(COOPERATIVE_LAUNCH),
      .canMapHostMemory = OF(CAN_MAP_HOST_MEMORY),
      .unifiedAddressing = OF(UNIFIED_ADDRESSING),
      .managedMemory = OF(MANAGED_MEMORY),
      .memoryPoolsSupported = OF(MEMORY_POOLS_SUPPORTED),
  };
  return cuDeviceGetName(properties->name, sizeof properties->name, device)
             ?: cuDeviceGetUuid_v2(&properties->uuid, device)
             ?: cuDeviceTotalMem(&properties->totalGlobalMem, device);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
#if CUDART_VERSION >= 13000
  ENTER(cudaGetDeviceProperties_v12000, properties, device);
#else
  ENTER(cudaGetDeviceProperties_v2_v12000, properties, device);
#endif
  return runtime_leave((int)(cuInit(0) ?: describe(properties, device)));
}
