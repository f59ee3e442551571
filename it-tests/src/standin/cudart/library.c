// Code that is loaded while the program runs. As in a module, every name resolves.
#include "cudart.h"

// These came with CUDA 12.8. Programs that are built with it import them from libcudart.so.12, and an older CUPTI has
// no ids for them.
#if CUDART_VERSION < 12080
typedef struct CUlib_st *cudaLibrary_t;
enum cudaJitOption { NO_JIT_OPTION };
enum cudaLibraryOption { NO_LIBRARY_OPTION };
#undef ENTER
#define ENTER(...) ENTER_BARE(INVALID)
#endif

// NOLINTBEGIN(misc-unused-parameters): only CUPTI reads the options
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *jit_options,
                                void **jit_values, unsigned jit_count, enum cudaLibraryOption *options, void **values,
                                unsigned count) {
  ENTER(cudaLibraryLoadData_v12060, library, code, jit_options, jit_values, jit_count, options, values, count);
  if (!library || !code) return runtime_leave(cudaErrorInvalidValue);
  *library = (cudaLibrary_t)registry_open();
  return runtime_leave(cuInit(0));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute, int value,
                                            int device) {
  ENTER(cudaKernelSetAttributeForDevice_v12060, kernel, attribute, value, device);
  return runtime_leave(kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}
// NOLINTEND(misc-unused-parameters)

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
  ENTER(cudaLibraryGetKernel_v12060, kernel, library, name);
  if (!kernel || !library || !name) return runtime_leave(cudaErrorInvalidValue);
  *kernel = (cudaKernel_t)registry_add_by_name((struct binary *)library, name);
  return runtime_leave(cudaSuccess);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  ENTER(cudaLibraryUnload_v12060, library);
  if (!library) return runtime_leave(cudaErrorInvalidValue);
  registry_close((struct binary *)library);
  return runtime_leave(cudaSuccess);
}
