// Copies and memsets. The direction of a copy follows from its addresses, whatever kind the caller gives.
#include "cudart.h"

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  ENTER(cudaMemcpy_v3020, to, from, bytes, kind);
  return LEAVE_IN_CONTEXT(cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, bytes));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream) {
  ENTER(cudaMemcpyAsync_v3020, to, from, bytes, kind, stream);
  return LEAVE_IN_CONTEXT(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream));
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *bytes, size_t count,
                                 struct cudaMemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
                                 cudaStream_t stream) {
  ENTER(cudaMemcpyBatchAsync_v13000, to, from, bytes, count, attributes, firsts, attribute_count, stream);
  int result = standin_bind_context();
  for (size_t i = 0; i < count && !result; i++) {
    result = cuMemcpyAsync((CUdeviceptr)to[i], (CUdeviceptr)from[i], bytes[i], stream);
  }
  return runtime_leave(result);
}
#endif

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes) {
  ENTER(cudaMemcpyPeer_v4000, to, to_device, from, from_device, bytes);
  return LEAVE_IN_CONTEXT(cuMemcpyDtoD((CUdeviceptr)to, (CUdeviceptr)from, bytes));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                                cudaStream_t stream) {
  ENTER(cudaMemcpyPeerAsync_v4000, to, to_device, from, from_device, bytes, stream);
  return LEAVE_IN_CONTEXT(cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream));
}

static CUDA_MEMCPY2D rectangle(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                               size_t rows) {
  return (CUDA_MEMCPY2D){.dstMemoryType = CU_MEMORYTYPE_UNIFIED, .dstDevice = (CUdeviceptr)to, .dstPitch = to_pitch,
                         .srcMemoryType = CU_MEMORYTYPE_UNIFIED, .srcDevice = (CUdeviceptr)from,
                         .srcPitch = from_pitch, .WidthInBytes = row_bytes, .Height = rows};
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes, size_t rows,
                         enum cudaMemcpyKind kind) {
  ENTER(cudaMemcpy2D_v3020, to, to_pitch, from, from_pitch, row_bytes, rows, kind);
  CUDA_MEMCPY2D copy = rectangle(to, to_pitch, from, from_pitch, row_bytes, rows);
  return LEAVE_IN_CONTEXT(cuMemcpy2D(&copy));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                              size_t rows, enum cudaMemcpyKind kind, cudaStream_t stream) {
  ENTER(cudaMemcpy2DAsync_v3020, to, to_pitch, from, from_pitch, row_bytes, rows, kind, stream);
  CUDA_MEMCPY2D copy = rectangle(to, to_pitch, from, from_pitch, row_bytes, rows);
  return LEAVE_IN_CONTEXT(cuMemcpy2DAsync(&copy, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind) {
  ENTER(cudaMemcpyToSymbol_v3020, symbol, from, bytes, offset, kind);
  CUdeviceptr to;
  return LEAVE_IN_CONTEXT(registry_variable(symbol, &to) ?: (int)cuMemcpy(to + offset, (CUdeviceptr)from, bytes));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind) {
  ENTER(cudaMemcpyFromSymbol_v3020, to, symbol, bytes, offset, kind);
  CUdeviceptr from;
  return LEAVE_IN_CONTEXT(registry_variable(symbol, &from) ?: (int)cuMemcpy((CUdeviceptr)to, from + offset, bytes));
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
  ENTER(cudaMemset_v3020, to, value, bytes);
  return LEAVE_IN_CONTEXT(cuMemsetD8((CUdeviceptr)to, value, bytes));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
  ENTER(cudaMemsetAsync_v3020, to, value, bytes, stream);
  return LEAVE_IN_CONTEXT(cuMemsetD8Async((CUdeviceptr)to, value, bytes, stream));
}
