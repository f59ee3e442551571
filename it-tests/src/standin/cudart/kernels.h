// For the stand-ins of libraries that bring kernels of their own.
#pragma once

#include "compiler.h"
#include "machine/machine.h"

// Registers a kernel when its library loads, as nvcc's code does.
#define KERNEL(handle, name) \
  static const char handle[] = name; \
  __attribute__((constructor)) static void register_##handle(void) { \
    void **binary = __cudaRegisterFatBinary(NULL); \
    __cudaRegisterFunction(binary, handle, handle, handle, -1, NULL, NULL, NULL, NULL, NULL); \
    __cudaRegisterFatBinaryEnd(binary); \
  }

static inline cudaError_t kernel_launch(const char *handle, cudaStream_t stream) {
  return __cudaLaunchKernel((cudaKernel_t)handle, (dim3){BOARD_MULTIPROCESSORS, 1, 1}, (dim3){256, 1, 1}, NULL, 0,
                            stream);
}
