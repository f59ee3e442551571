// Memsets.
#include <string.h>

#include "driver.h"

static void fill_row(void *address, size_t bytes, uint32_t value, uint32_t width) {
  if (width == 1) {
    memset(address, value, bytes);
  } else if (width == 2) {
    for (size_t i = 0; i < bytes / 2; i++) ((uint16_t *)address)[i] = value;
  } else {
    for (size_t i = 0; i < bytes / 4; i++) ((uint32_t *)address)[i] = value;
  }
}

void fill_perform(const struct work *work) {
  for (size_t row = 0; row < work->rows; row++) {
    char *start = (char *)work->fill.address + row * work->fill.pitch;
    fill_row(start, work->bytes / work->rows, work->fill.value, work->fill.width);
  }
}

static CUresult fill_2d(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t width, size_t count, size_t rows,
                        CUstream stream, bool async) {
  TRY(stream_resolve(&stream));
  if (count == 0 || rows == 0) return CUDA_SUCCESS;
  void *address = (void *)to;
  size_t row_bytes = count * width, bytes = row_bytes * rows;
  const struct allocation *allocation = memory_find(address);
  if (!allocation || to % width || count > BOARD_MEMORY || (rows > 1 && pitch < row_bytes) ||
      !memory_covers(allocation, address, (rows - 1) * pitch + row_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  struct work work = {
      .type = WORK_FILL,
      .account = ledger_account(stream->owner.context->board->index, "fill", "memset", scenario.fill.watts),
      .ns = transfer_ns(&scenario.fill, bytes),
      .bytes = bytes,
      .rows = rows,
      .async = async,
      .fill = {address, pitch, allocation->kind, value, width},
  };
  return stream_submit(stream, &work);
}

static CUresult fill(CUdeviceptr to, uint32_t value, uint32_t width, size_t count, CUstream stream, bool async) {
  return fill_2d(to, 0, value, width, count, 1, stream, async);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  ENTER_WITH(cuMemsetD8_v2, to, value, count);
  return driver_leave(fill(to, value, sizeof value, count, NULL, false));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  ENTER_WITH(cuMemsetD8Async, to, value, count, stream);
  return driver_leave(fill(to, value, sizeof value, count, stream, true));
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  ENTER_WITH(cuMemsetD16_v2, to, value, count);
  return driver_leave(fill(to, value, sizeof value, count, NULL, false));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  ENTER_WITH(cuMemsetD16Async, to, value, count, stream);
  return driver_leave(fill(to, value, sizeof value, count, stream, true));
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  ENTER_WITH(cuMemsetD32_v2, to, value, count);
  return driver_leave(fill(to, value, sizeof value, count, NULL, false));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  ENTER_WITH(cuMemsetD32Async, to, value, count, stream);
  return driver_leave(fill(to, value, sizeof value, count, stream, true));
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t count, size_t rows) {
  ENTER(cuMemsetD2D8_v2);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, NULL, false));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t count, size_t rows,
                           CUstream stream) {
  ENTER(cuMemsetD2D8Async);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, stream, true));
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t count, size_t rows) {
  ENTER(cuMemsetD2D16_v2);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, NULL, false));
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t count, size_t rows,
                            CUstream stream) {
  ENTER(cuMemsetD2D16Async);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, stream, true));
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t count, size_t rows) {
  ENTER(cuMemsetD2D32_v2);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, NULL, false));
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t count, size_t rows,
                            CUstream stream) {
  ENTER(cuMemsetD2D32Async);
  return driver_leave(fill_2d(to, pitch, value, sizeof value, count, rows, stream, true));
}
