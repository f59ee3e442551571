// Copies. Direction and memory kinds follow from the addresses.
#include <string.h>

#include "driver.h"

enum location { HOST, DEVICE, ARRAY, ANYWHERE };

struct end {
  enum location location;
  void *address;
  size_t pitch;
};

struct direction {
  CUpti_ActivityMemcpyKind kind;
  const char *name;
};

#define DIRECTION(kind, name) {CUPTI_ACTIVITY_MEMCPY_KIND_##kind, name}
static const struct direction PEER_TO_PEER = DIRECTION(PTOP, "PtoP");
static const struct direction DIRECTIONS[3][3] = {
    [HOST] = {DIRECTION(HTOH, "HtoH"), DIRECTION(HTOD, "HtoD"), DIRECTION(HTOA, "HtoA")},
    [DEVICE] = {DIRECTION(DTOH, "DtoH"), DIRECTION(DTOD, "DtoD"), DIRECTION(DTOA, "DtoA")},
    [ARRAY] = {DIRECTION(ATOH, "AtoH"), DIRECTION(ATOD, "AtoD"), DIRECTION(ATOA, "AtoA")},
};

static struct end host(const void *address) { return (struct end){HOST, (void *)address, 0}; }
static struct end device(CUdeviceptr address) { return (struct end){DEVICE, (void *)address, 0}; }
static struct end anywhere(CUdeviceptr address) { return (struct end){ANYWHERE, (void *)address, 0}; }
static struct end array(CUarray handle, size_t offset) { return (struct end){ARRAY, (char *)handle + offset, 0}; }

static enum location location_of(CUpti_ActivityMemoryKind kind) {
  return memory_is_host(kind) ? HOST : kind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ? ARRAY : DEVICE;
}

static CUresult describe(struct end end, size_t row_bytes, size_t rows, struct copy_side *side) {
  if (rows > 1 && end.pitch < row_bytes) return CUDA_ERROR_INVALID_VALUE;
  const struct allocation *allocation = memory_find(end.address);
  *side = (struct copy_side){end.address, end.pitch, .kind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE};
  if (!allocation) {
    bool may_be_pageable = end.location == HOST || end.location == ANYWHERE;
    return end.address && may_be_pageable ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  }
  side->kind = allocation->kind;
  side->place = context_place(allocation->context);
  bool fits = memory_covers(allocation, end.address, (rows - 1) * end.pitch + row_bytes);
  bool same_sort = (end.location == ARRAY) == (location_of(side->kind) == ARRAY);
  return fits && same_sort ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void copy_perform(const struct work *work) {
  const struct copy_side *to = &work->copy.to, *from = &work->copy.from;
  for (size_t row = 0; row < work->rows; row++) {
    memmove((char *)to->address + row * to->pitch, (char *)from->address + row * from->pitch, work->bytes / work->rows);
  }
}

static CUresult submit(struct end to, struct end from, size_t row_bytes, size_t rows, CUstream stream, bool async) {
  size_t bytes = row_bytes * rows;
  TRY(stream_resolve(&stream));
  if (bytes == 0) return CUDA_SUCCESS;
  struct work work = {WORK_COPY, .ns = transfer_ns(&scenario.copy, bytes), .bytes = bytes, .rows = rows, .async = async};
  TRY(describe(from, row_bytes, rows, &work.copy.from));
  TRY(describe(to, row_bytes, rows, &work.copy.to));
  enum location source = location_of(work.copy.from.kind), target = location_of(work.copy.to.kind);
  bool involves_host = source == HOST || target == HOST;
  bool crosses_devices = !involves_host && work.copy.from.place.device != work.copy.to.place.device;
  struct direction direction = crosses_devices ? PEER_TO_PEER : DIRECTIONS[source][target];
  work.copy.direction = direction.kind;
  bool staged = work.copy.from.kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || work.copy.to.kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  if (staged && scenario.pageable_slowdown > 0) work.ns = (uint64_t)((double)work.ns * scenario.pageable_slowdown);
  work.account = ledger_account(stream->owner.context->board->index, "copy", direction.name, scenario.copy.watts);
  TRY(stream_submit(stream, &work));
  // Even an asynchronous copy blocks when its target is pageable, and a copy within the devices never does.
  bool blocks = async ? work.copy.to.kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : involves_host;
  if (blocks && !stream->capture) driver_wait_until(stream->busy_until);
  return CUDA_SUCCESS;
}

static CUresult copy(struct end to, struct end from, size_t bytes) {
  return submit(to, from, bytes, 1, NULL, false);
}

static CUresult copy_async(struct end to, struct end from, size_t bytes, CUstream stream) {
  return submit(to, from, bytes, 1, stream, true);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  ENTER_WITH(cuMemcpy, to, from, bytes);
  return driver_leave(copy(anywhere(to), anywhere(from), bytes));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_WITH(cuMemcpyAsync, to, from, bytes, stream);
  return driver_leave(copy_async(anywhere(to), anywhere(from), bytes, stream));
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  ENTER_WITH(cuMemcpyHtoD_v2, to, from, bytes);
  return driver_leave(copy(device(to), host(from), bytes));
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  ENTER_WITH(cuMemcpyHtoDAsync_v2, to, from, bytes, stream);
  return driver_leave(copy_async(device(to), host(from), bytes, stream));
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  ENTER_WITH(cuMemcpyDtoH_v2, to, from, bytes);
  return driver_leave(copy(host(to), device(from), bytes));
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_WITH(cuMemcpyDtoHAsync_v2, to, from, bytes, stream);
  return driver_leave(copy_async(host(to), device(from), bytes, stream));
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  ENTER_WITH(cuMemcpyDtoD_v2, to, from, bytes);
  return driver_leave(copy(device(to), device(from), bytes));
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_WITH(cuMemcpyDtoDAsync_v2, to, from, bytes, stream);
  return driver_leave(copy_async(device(to), device(from), bytes, stream));
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t to_offset, const void *from, size_t bytes) {
  ENTER(cuMemcpyHtoA_v2);
  return driver_leave(copy(array(to, to_offset), host(from), bytes));
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t to_offset, const void *from, size_t bytes, CUstream stream) {
  ENTER(cuMemcpyHtoAAsync_v2);
  return driver_leave(copy_async(array(to, to_offset), host(from), bytes, stream));
}

CUresult cuMemcpyAtoH_v2(void *to, CUarray from, size_t from_offset, size_t bytes) {
  ENTER(cuMemcpyAtoH_v2);
  return driver_leave(copy(host(to), array(from, from_offset), bytes));
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t from_offset, size_t bytes, CUstream stream) {
  ENTER(cuMemcpyAtoHAsync_v2);
  return driver_leave(copy_async(host(to), array(from, from_offset), bytes, stream));
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t to_offset, CUdeviceptr from, size_t bytes) {
  ENTER(cuMemcpyDtoA_v2);
  return driver_leave(copy(array(to, to_offset), device(from), bytes));
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t from_offset, size_t bytes) {
  ENTER(cuMemcpyAtoD_v2);
  return driver_leave(copy(device(to), array(from, from_offset), bytes));
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes) {
  ENTER(cuMemcpyAtoA_v2);
  return driver_leave(copy(array(to, to_offset), array(from, from_offset), bytes));
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes) {
  ENTER(cuMemcpyPeer);
  return driver_leave(copy(device(to), device(from), bytes));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                           CUstream stream) {
  ENTER(cuMemcpyPeerAsync);
  return driver_leave(copy_async(device(to), device(from), bytes, stream));
}

static struct end rectangle(CUmemorytype type, const void *on_host, CUdeviceptr on_device, CUarray in_array,
                            size_t pitch, size_t x_bytes, size_t y) {
  struct end end = type == CU_MEMORYTYPE_HOST ? host(on_host) : anywhere(on_device);
  if (type == CU_MEMORYTYPE_DEVICE) end = device(on_device);
  if (type == CU_MEMORYTYPE_ARRAY) {
    const struct allocation *allocation = memory_find(in_array);
    end = array(in_array, 0);
    pitch = allocation ? allocation->row_bytes : 0;
  }
  return (struct end){end.location, (char *)end.address + y * pitch + x_bytes, pitch};
}

static CUresult copy_2d(const CUDA_MEMCPY2D *c, CUstream stream, bool async) {
  return submit(rectangle(c->dstMemoryType, c->dstHost, c->dstDevice, c->dstArray, c->dstPitch, c->dstXInBytes, c->dstY),
                rectangle(c->srcMemoryType, c->srcHost, c->srcDevice, c->srcArray, c->srcPitch, c->srcXInBytes, c->srcY),
                c->WidthInBytes, c->Height, stream, async);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *description) {
  ENTER(cuMemcpy2D_v2);
  return driver_leave(copy_2d(description, NULL, false));
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *description) {
  ENTER(cuMemcpy2DUnaligned_v2);
  return driver_leave(copy_2d(description, NULL, false));
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *description, CUstream stream) {
  ENTER(cuMemcpy2DAsync_v2);
  return driver_leave(copy_2d(description, stream, true));
}
