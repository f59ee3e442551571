// The virtual memory API. Reserved addresses are host memory, so two mappings of one handle share no bytes.
#include <stdlib.h>

#include "driver.h"

enum { GRANULARITY = 2 << 20 };

struct physical {
  struct pooled pooled;
  struct board *board;
  size_t bytes;
  int references;
};

struct mapping {
  CUdeviceptr start;
  size_t bytes;
  struct physical *physical;
  struct mapping *next;
};

static struct pool physicals = {.object_size = sizeof(struct physical)};
static struct mapping *mappings;

static void let_go(struct physical *physical) {
  if (--physical->references > 0) return;
  board_hold(physical->board, "device", physical->bytes, -1);
  pool_give_back(physical);
}

// NOLINTBEGIN(misc-unused-parameters): the signatures are given.
CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
  ENTER(cuMemGetAllocationGranularity);
  *granularity = GRANULARITY;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemAddressReserve(CUdeviceptr *start, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  ENTER(cuMemAddressReserve);
  *start = (CUdeviceptr)calloc(1, bytes);
  return driver_leave(*start ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY);
}

CUresult cuMemAddressFree(CUdeviceptr start, size_t bytes) {
  ENTER(cuMemAddressFree);
  free((void *)start);
  return driver_leave(CUDA_SUCCESS);
}
// NOLINTEND(misc-unused-parameters)

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
  ENTER_WITH(cuMemCreate, handle, bytes, properties, flags);
  REQUIRE(bytes && bytes % GRANULARITY == 0 && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
          CUDA_ERROR_INVALID_VALUE);
  CHECK(device_check(properties->location.id));
  struct board *board = board_at_ordinal(properties->location.id);
  REQUIRE(bytes <= board_free_bytes(board), CUDA_ERROR_OUT_OF_MEMORY);
  struct physical *physical = pool_take(&physicals);
  physical->board = board;
  physical->bytes = bytes;
  physical->references = 1;
  board_hold(board, "device", bytes, 1);
  *handle = (uintptr_t)physical;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  ENTER_WITH(cuMemRelease, handle);
  REQUIRE(pool_holds(&physicals, (void *)handle), CUDA_ERROR_INVALID_VALUE);
  let_go((struct physical *)handle);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemMap(CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  ENTER_WITH(cuMemMap, start, bytes, offset, handle, flags);
  REQUIRE(pool_holds(&physicals, (void *)handle), CUDA_ERROR_INVALID_VALUE);
  struct mapping *mapping = malloc(sizeof *mapping);
  *mapping = (struct mapping){start, bytes, (struct physical *)handle, mappings};
  mapping->physical->references++;
  mappings = mapping;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemUnmap(CUdeviceptr start, size_t bytes) {
  ENTER_WITH(cuMemUnmap, start, bytes);
  for (struct mapping **link = &mappings; *link;) {
    struct mapping *mapping = *link;
    if (mapping->start >= start && mapping->start < start + bytes) {
      *link = mapping->next;
      let_go(mapping->physical);
      free(mapping);
    } else {
      link = &mapping->next;
    }
  }
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
  ENTER_WITH(cuMemRetainAllocationHandle, handle, address);
  const struct mapping *mapping = mappings;
  while (mapping && (CUdeviceptr)address - mapping->start >= mapping->bytes) mapping = mapping->next;
  REQUIRE(mapping, CUDA_ERROR_INVALID_VALUE);
  mapping->physical->references++;
  *handle = (uintptr_t)mapping->physical;
  return driver_leave(CUDA_SUCCESS);
}
