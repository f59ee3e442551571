// Calls that only tune a real device, and so succeed here without effect.
#include "driver.h"

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER(cuFuncSetAttribute);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  ENTER(cuFuncSetCacheConfig);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER(cuCtxSetLimit);
  return driver_leave(CUDA_SUCCESS);
}

// JCuda imports the plain name, which CUDA 13 maps to a version with other parameters.
#undef cuMemPrefetchAsync
CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  ENTER(cuMemPrefetchAsync);
  return driver_leave(stream_resolve(&stream));
}

#if CUDA_VERSION >= 13000
// CUPTI has records of its own for this engine, which the stand-in does not imitate.
CUresult cuMemBatchDecompressAsync(CUmemDecompressParams *batch, size_t count, unsigned flags, size_t *failed,
                                   CUstream stream) {
  ENTER(cuMemBatchDecompressAsync);
  return driver_leave(stream_resolve(&stream));
}
#endif
