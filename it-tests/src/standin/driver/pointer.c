// Questions about an address.
#include "driver.h"

static unsigned memory_type(const struct allocation *allocation) {
  return memory_is_host(allocation->kind) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  ENTER(cuPointerGetAttribute);
  const struct allocation *allocation = memory_find((void *)address);
  REQUIRE(value && allocation, CUDA_ERROR_INVALID_VALUE);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext *)value = allocation->context; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)value = allocation->context->device; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *)value = memory_type(allocation); break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *(unsigned *)value = allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ||
                           allocation->kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC;
      break;
    default: return driver_leave(CUDA_ERROR_NOT_SUPPORTED);
  }
  return driver_leave(CUDA_SUCCESS);
}

// Unlike the function above, it answers an unknown address with zeros.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
  ENTER(cuPointerGetAttributes);
  const struct allocation *allocation = memory_find((void *)address);
  for (unsigned i = 0; i < count; i++) {
    REQUIRE(attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUDA_ERROR_NOT_SUPPORTED);
    *(unsigned *)values[i] = allocation ? memory_type(allocation) : 0;
  }
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *bytes, CUdeviceptr address) {
  ENTER(cuMemGetAddressRange_v2);
  const struct allocation *allocation = memory_find((void *)address);
  REQUIRE(allocation, CUDA_ERROR_NOT_FOUND);
  if (start) *start = (CUdeviceptr)allocation->start;
  if (bytes) *bytes = allocation->bytes;
  return driver_leave(CUDA_SUCCESS);
}
