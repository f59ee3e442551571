// The little of cuBLAS that shows how a library looks to a profiler: one call makes several runtime calls of its own,
// and its kernels have C++ names. The declarations are written out, as cuBLAS's headers come only with all of cuBLAS.
#include <stdlib.h>

#include "driver/standin_driver.h"

enum status { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, MAPPING_ERROR = 11, EXECUTION_FAILED = 13 };

struct handle {
  CUstream stream;
};

// void standin::gemm<float, 128>(float const*, float const*, float*) and void standin::reduce<float>(float*, int)
static const char *const GEMM_KERNELS[] = {"_ZN7standin4gemmIfLi128EEEvPKT_S3_PS1_", "_ZN7standin6reduceIfEEvPT_i"};

enum status cublasCreate_v2(struct handle **handle) {
  if (IN_RUNTIME_CONTEXT(cudaFree_v3020, CUDA_SUCCESS)) return NOT_INITIALIZED;
  *handle = calloc(1, sizeof **handle);
  return SUCCESS;
}

enum status cublasDestroy_v2(struct handle *handle) {
  if (!handle) return NOT_INITIALIZED;
  IN_RUNTIME_CONTEXT(cudaDeviceSynchronize_v3020, cuCtxSynchronize());
  free(handle);
  return SUCCESS;
}

enum status cublasSetStream_v2(struct handle *handle, CUstream stream) {
  if (!handle) return NOT_INITIALIZED;
  handle->stream = stream;
  return SUCCESS;
}

enum status cublasGetStream_v2(struct handle *handle, CUstream *stream) {
  if (!handle) return NOT_INITIALIZED;
  *stream = handle->stream;
  return SUCCESS;
}

// JCublas asks before every call with a scalar parameter.
enum status cublasGetPointerMode_v2(struct handle *handle, int *mode) {
  *mode = 0;
  return handle ? SUCCESS : NOT_INITIALIZED;
}

static enum status copy(int rows, int columns, size_t element_bytes, const void *from, int from_stride, void *to,
                        int to_stride) {
  if (rows < 0 || columns < 0 || (int)element_bytes <= 0 || from_stride <= 0 || to_stride <= 0) return INVALID_VALUE;
  size_t column_bytes = rows * element_bytes;
  CUresult result;
  if (from_stride == rows && to_stride == rows) {
    result = IN_RUNTIME_CONTEXT(cudaMemcpy_v3020, cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, column_bytes * columns));
  } else {
    size_t to_pitch = to_stride * element_bytes, from_pitch = from_stride * element_bytes;
    result = IN_RUNTIME_CONTEXT(cudaMemcpy2D_v3020,
                                cuMemcpy2D(standin_rectangle(to, to_pitch, from, from_pitch, column_bytes, columns)));
  }
  return result ? MAPPING_ERROR : SUCCESS;
}

enum status cublasSetVector(int count, int element_bytes, const void *from, int from_step, void *to, int to_step) {
  return copy(1, count, element_bytes, from, from_step, to, to_step);
}

enum status cublasGetVector(int count, int element_bytes, const void *from, int from_step, void *to, int to_step) {
  return copy(1, count, element_bytes, from, from_step, to, to_step);
}

enum status cublasSetMatrix(int rows, int columns, int element_bytes, const void *from, int from_stride, void *to,
                            int to_stride) {
  return copy(rows, columns, element_bytes, from, from_stride, to, to_stride);
}

enum status cublasGetMatrix(int rows, int columns, int element_bytes, const void *from, int from_stride, void *to,
                            int to_stride) {
  return copy(rows, columns, element_bytes, from, from_stride, to, to_stride);
}

enum status cublasSgemm_v2(struct handle *handle, int transpose_a, int transpose_b, int m, int n, int k,
                           const float *alpha, const float *a, int a_stride, const float *b, int b_stride,
                           const float *beta, float *c, int c_stride) {
  if (!handle) return NOT_INITIALIZED;
  if (m < 0 || n < 0 || k < 0) return INVALID_VALUE;
  for (size_t i = 0; i < sizeof GEMM_KERNELS / sizeof *GEMM_KERNELS; i++) {
    if (IN_RUNTIME_CONTEXT(cudaLaunchKernel_v7000, standin_launch(GEMM_KERNELS[i], handle->stream))) {
      return EXECUTION_FAILED;
    }
  }
  return SUCCESS;
}
