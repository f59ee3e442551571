// The entry points in which the null stream is the calling thread's own.
#include "driver.h"

#define PER_THREAD(name, suffix, parameters, arguments) \
  CUresult name##suffix parameters { \
    stream_null_is_per_thread = true; \
    CUresult result = name arguments; \
    stream_null_is_per_thread = false; \
    return result; \
  }

PER_THREAD(cuLaunchKernel, _ptsz,
           (CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
            unsigned shared, CUstream stream, void **parameters, void **extra),
           (function, gx, gy, gz, bx, by, bz, shared, stream, parameters, extra))
PER_THREAD(cuLaunchKernelEx, _ptsz,
           (const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra),
           (config, function, parameters, extra))
PER_THREAD(cuStreamSynchronize, _ptsz, (CUstream stream), (stream))
PER_THREAD(cuMemcpyHtoD_v2, _ptds, (CUdeviceptr to, const void *from, size_t bytes), (to, from, bytes))
PER_THREAD(cuMemcpyDtoH_v2, _ptds, (void *to, CUdeviceptr from, size_t bytes), (to, from, bytes))
PER_THREAD(cuMemsetD8_v2, _ptds, (CUdeviceptr to, unsigned char value, size_t count), (to, value, count))
