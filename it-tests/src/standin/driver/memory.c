// Allocations of every kind. All are host memory, and an array's handle is its address.
#include <search.h>
#include <stdlib.h>

#include "driver.h"

enum { PITCH_ALIGNMENT = 512 };

static void *tree;

// Overlapping ranges are equal, so a search for one byte finds the allocation around it.
static int compare(const void *left, const void *right) {
  const struct allocation *a = left, *b = right;
  return a->start + a->bytes <= b->start ? -1 : b->start + b->bytes <= a->start;
}

struct allocation *memory_find(const void *address) {
  struct allocation key = {.start = (char *)address, .bytes = 1};
  struct allocation **found = tfind(&key, &tree, compare);
  return found ? *found : NULL;
}

static void note(CUpti_ActivityMemoryOperationType operation, const struct allocation *allocation, CUstream stream) {
  bool managed = allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ||
                 allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC;
  const char *kind = managed ? "managed" : "device";
  board_hold(allocation->context->board, memory_is_host(allocation->kind) ? "pinned" : kind, allocation->bytes,
             operation == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION ? 1 : -1);
  if (allocation->borrowed) return;
  struct place place = stream ? stream_place(stream) : context_place(allocation->context);
  trace_memory(&(struct memory_change){operation, allocation->kind, (uintptr_t)allocation->start, allocation->bytes,
                                       place, .async = stream != NULL});
}

static void add(struct allocation allocation, CUstream async_stream) {
  struct allocation *kept = malloc(sizeof *kept);
  *kept = allocation;
  tsearch(kept, &tree, compare);
  note(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, kept, async_stream);
}

CUresult memory_allocate(size_t bytes, CUpti_ActivityMemoryKind kind, CUstream async_stream, void **address) {
  CUcontext context;
  TRY(context_current(&context));
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (bytes > board_free_bytes(context->board)) return CUDA_ERROR_OUT_OF_MEMORY;
  if (!(*address = calloc(1, bytes))) return CUDA_ERROR_OUT_OF_MEMORY;
  add((struct allocation){*address, bytes, kind, context, .borrowed = false}, async_stream);
  return CUDA_SUCCESS;
}

void memory_release(struct allocation *allocation, CUstream async_stream) {
  note(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, allocation, async_stream);
  if (allocation->pool_bytes) *allocation->pool_bytes -= allocation->bytes;
  tdelete(allocation, &tree, compare);
  if (!allocation->borrowed) free(allocation->start);
  free(allocation);
}

struct sweep {
  CUcontext context;
  struct allocation **found;
  size_t count;
};

static void collect(const void *node, VISIT visit, void *closure) {
  struct allocation *allocation = *(struct allocation *const *)node;
  struct sweep *sweep = closure;
  if ((visit != postorder && visit != leaf) || allocation->context != sweep->context) return;
  sweep->found = reallocarray(sweep->found, sweep->count + 1, sizeof *sweep->found);
  sweep->found[sweep->count++] = allocation;
}

void memory_release_all(CUcontext context) {
  struct sweep sweep = {.context = context};
  twalk_r(tree, collect, &sweep);
  for (size_t i = 0; i < sweep.count; i++) memory_release(sweep.found[i], NULL);
  free(sweep.found);
}

static CUresult allocate(void **address, size_t bytes, CUpti_ActivityMemoryKind kind) {
  TRY(capture_check_unsafe_call());
  return memory_allocate(bytes, kind, NULL, address);
}

static CUresult allocate_on_device(CUdeviceptr *result, size_t bytes, CUpti_ActivityMemoryKind kind) {
  void *address;
  TRY(allocate(&address, bytes, kind));
  *result = (CUdeviceptr)address;
  return CUDA_SUCCESS;
}

static CUresult release(void *address, CUpti_ActivityMemoryKind kind, CUstream async_stream) {
  if (!address) return CUDA_SUCCESS;
  struct allocation *allocation = memory_find(address);
  if (!allocation || allocation->start != address || allocation->borrowed) return CUDA_ERROR_INVALID_VALUE;
  bool managed = allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED;
  if ((managed ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : allocation->kind) != kind) return CUDA_ERROR_INVALID_VALUE;
  if (!async_stream) {
    TRY(capture_check_unsafe_call());
    driver_wait_until(allocation->context->busy_until);  // the hidden synchronize that makes a free in a loop costly
  }
  memory_release(allocation, async_stream);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  ENTER_WITH(cuMemAlloc_v2, address, bytes);
  return driver_leave(allocate_on_device(address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE));
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  ENTER_WITH(cuMemAllocManaged, address, bytes, flags);
  return driver_leave(allocate_on_device(address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_MANAGED));
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element_bytes) {
  ENTER_WITH(cuMemAllocPitch_v2, address, pitch, width, height, element_bytes);
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return driver_leave(allocate_on_device(address, *pitch * height, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE));
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER_WITH(cuMemFree_v2, address);
  return driver_leave(release((void *)address, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, NULL));
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  ENTER_WITH(cuMemFreeAsync, address, stream);
  CHECK(stream_resolve(&stream));
  CHECK(capture_check_not_capturing(stream));
  return driver_leave(release((void *)address, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, stream));
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes) {
  ENTER_WITH(cuMemAllocHost_v2, address, bytes);
  return driver_leave(allocate(address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  ENTER_WITH(cuMemHostAlloc, address, bytes, flags);
  return driver_leave(allocate(address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
}

CUresult cuMemFreeHost(void *address) {
  ENTER_WITH(cuMemFreeHost, address);
  return driver_leave(release(address, CUPTI_ACTIVITY_MEMORY_KIND_PINNED, NULL));
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags) {
  ENTER_WITH(cuMemHostRegister_v2, address, bytes, flags);
  struct allocation allocation = {address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_PINNED, .borrowed = true};
  CHECK(context_current(&allocation.context));
  REQUIRE(address && bytes, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(!tfind(&allocation, &tree, compare), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  add(allocation, NULL);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemHostUnregister(void *address) {
  ENTER_WITH(cuMemHostUnregister, address);
  struct allocation *allocation = memory_find(address);
  REQUIRE(allocation && allocation->borrowed, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  memory_release(allocation, NULL);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *result, void *address, unsigned flags) {
  ENTER(cuMemHostGetDevicePointer_v2);
  struct allocation *allocation = memory_find(address);
  REQUIRE(allocation && allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED, CUDA_ERROR_INVALID_VALUE);
  *result = (CUdeviceptr)address;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER(cuMemGetInfo_v2);
  CUcontext context;
  CHECK(context_current(&context));
  *available = board_free_bytes(context->board);
  *total = BOARD_MEMORY;
  return driver_leave(CUDA_SUCCESS);
}

static size_t channel_bytes(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: return 0;
  }
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  ENTER(cuArrayCreate_v2);
  size_t row_bytes = shape->Width * shape->NumChannels * channel_bytes(shape->Format);
  void *address;
  CHECK(allocate(&address, row_bytes * later(shape->Height, 1), CUPTI_ACTIVITY_MEMORY_KIND_ARRAY));
  memory_find(address)->row_bytes = row_bytes;
  *array = address;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuArrayDestroy(CUarray array) {
  ENTER(cuArrayDestroy);
  return driver_leave(release(array, CUPTI_ACTIVITY_MEMORY_KIND_ARRAY, NULL));
}
