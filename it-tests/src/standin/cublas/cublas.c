// The little of cuBLAS that shows how a library looks to a profiler: one call makes several runtime calls of its own,
// and its kernels have C++ names. The declarations are written out, as cuBLAS's headers come only with all of cuBLAS.
#include <stdlib.h>

#include "cudart/kernels.h"

enum status { SUCCESS = 0, NOT_INITIALIZED = 1, ALLOC_FAILED = 3, INVALID_VALUE = 7, MAPPING_ERROR = 11,
              EXECUTION_FAILED = 13 };
enum { WORKSPACE_BYTES = 8 << 20 };

struct handle {
  cudaStream_t stream;
  int math_mode;
  void *workspace;
};

KERNEL(gemm, "_ZN7standin4gemmIfLi128EEEvPKT_S3_PS1_")  // void standin::gemm<float, 128>(float const*, ...)
KERNEL(reduce, "_ZN7standin6reduceIfEEvPT_i")           // void standin::reduce<float>(float*, int)

enum status cublasCreate_v2(struct handle **handle) {
  if (cudaFree(NULL)) return NOT_INITIALIZED;
  void *workspace;
  if (cudaMalloc(&workspace, WORKSPACE_BYTES)) return ALLOC_FAILED;
  *handle = calloc(1, sizeof **handle);
  (*handle)->workspace = workspace;
  return SUCCESS;
}

enum status cublasDestroy_v2(struct handle *handle) {
  if (!handle) return NOT_INITIALIZED;
  cudaDeviceSynchronize();
  cudaFree(handle->workspace);
  free(handle);
  return SUCCESS;
}

enum status cublasSetStream_v2(struct handle *handle, cudaStream_t stream) {
  if (!handle) return NOT_INITIALIZED;
  handle->stream = stream;
  return SUCCESS;
}

enum status cublasGetStream_v2(struct handle *handle, cudaStream_t *stream) {
  if (!handle) return NOT_INITIALIZED;
  *stream = handle->stream;
  return SUCCESS;
}

enum status cublasSetMathMode(struct handle *handle, int mode) {
  if (!handle) return NOT_INITIALIZED;
  handle->math_mode = mode;
  return SUCCESS;
}

enum status cublasGetMathMode(struct handle *handle, int *mode) {
  if (!handle) return NOT_INITIALIZED;
  *mode = handle->math_mode;
  return SUCCESS;
}

const char *cublasGetStatusName(enum status status) { return status ? "an error of the stand-in cuBLAS" : "success"; }

const char *cublasGetStatusString(enum status status) { return cublasGetStatusName(status); }

// JCublas asks before every call with a scalar parameter.
enum status cublasGetPointerMode_v2(struct handle *handle, int *mode) {
  *mode = 0;
  return handle ? SUCCESS : NOT_INITIALIZED;
}

static enum status copy(int rows, int columns, size_t element_bytes, const void *from, int from_stride, void *to,
                        int to_stride) {
  if (rows < 0 || columns < 0 || (int)element_bytes <= 0 || from_stride <= 0 || to_stride <= 0) return INVALID_VALUE;
  size_t column_bytes = rows * element_bytes;
  cudaError_t result = from_stride == rows && to_stride == rows
                           ? cudaMemcpy(to, from, column_bytes * columns, cudaMemcpyDefault)
                           : cudaMemcpy2D(to, to_stride * element_bytes, from, from_stride * element_bytes,
                                          column_bytes, columns, cudaMemcpyDefault);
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
  return kernel_launch(gemm, handle->stream) || kernel_launch(reduce, handle->stream) ? EXECUTION_FAILED : SUCCESS;
}
