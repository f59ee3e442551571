// Launches, and questions about kernels. A cudaKernel_t is the kernel's handle in the registry.
#include "cudart.h"

// The arguments of a <<<...>>>, on their way from the caller to the kernel's stub. An argument may launch too.
enum { MAX_PENDING = 16 };
static _Thread_local cudaLaunchConfig_t pending[MAX_PENDING];
static _Thread_local int pending_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (pending_count == MAX_PENDING) machine_abort("%d launches are configured and not made", MAX_PENDING);
  pending[pending_count++] = (cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
  if (pending_count == 0) return cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t *config = &pending[--pending_count];
  *grid = config->gridDim;
  *block = config->blockDim;
  *shared_bytes = config->dynamicSmemBytes;
  *stream = config->stream;
  return cudaSuccess;
}

static int launch(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                  cudaStream_t stream) {
  CUfunction function;
  int result = registry_function(kernel, &function)
                   ?: (int)cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes,
                                          stream, arguments, NULL);
  return result == CUDA_ERROR_INVALID_VALUE ? cudaErrorInvalidConfiguration : result;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  ENTER(cudaLaunchKernel_v7000, kernel, grid, block, arguments, shared_bytes, stream);
  return LEAVE_IN_CONTEXT(launch(kernel, grid, block, arguments, shared_bytes, stream));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  ENTER(cudaLaunchCooperativeKernel_v9000, kernel, grid, block, arguments, shared_bytes, stream);
  return LEAVE_IN_CONTEXT(launch(kernel, grid, block, arguments, shared_bytes, stream));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
  ENTER(cudaLaunchKernelExC_v11060, config, kernel, arguments);
  if (!config) return runtime_leave(cudaErrorInvalidValue);
  return LEAVE_IN_CONTEXT(
      launch(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  ENTER(cudaLaunchHostFunc_v10000, stream, function, data);
  return LEAVE_IN_CONTEXT(cuLaunchHostFunc(stream, function, data));
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *on_host) {
  *kernel = (cudaKernel_t)on_host;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                               cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  ENTER_BARE(__cudaLaunchKernel_v13000);
  return LEAVE_IN_CONTEXT(launch(kernel, grid, block, arguments, shared_bytes, stream));
#else
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
#endif
}

static int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  cuFuncGetAttribute(&value, attribute, function);
  return value;
}

static int describe(struct cudaFuncAttributes *attributes, CUfunction function) {
  *attributes = (struct cudaFuncAttributes){
      .maxThreadsPerBlock = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .sharedSizeBytes = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      .numRegs = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
      .ptxVersion = attribute_of(function, CU_FUNC_ATTRIBUTE_PTX_VERSION),
      .binaryVersion = attribute_of(function, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
  };
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
  ENTER(cudaFuncGetAttributes_v3020, attributes, kernel);
  CUfunction function;
  return LEAVE_IN_CONTEXT(registry_function(kernel, &function) ?: describe(attributes, function));
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
  ENTER(cudaFuncSetAttribute_v9000, kernel, attribute, value);
  CUfunction function;
  return LEAVE_IN_CONTEXT(registry_function(kernel, &function)
                              ?: (int)cuFuncSetAttribute(function, (CUfunction_attribute)attribute, value));
}
