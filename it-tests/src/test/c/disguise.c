// An OpenCL layer that passes PoCL's device off as the stand-in's board 1. It tells which board it is only through
// the extension in $DISGUISE.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

enum { BOARD = 1, PCI_BUS = 0x1a + 0x10 * BOARD };
enum { CAPABILITY_MAJOR_NV = 0x4000, PCI_BUS_NV = 0x4008, PCI_SLOT_NV = 0x4009, PCI_DOMAIN_NV = 0x400a };

static struct _cl_icd_dispatch table;
static const struct _cl_icd_dispatch *next;

static cl_int answer(const void *fact, size_t bytes, size_t room, void *value, size_t *size) {
  if (value && room < bytes) return CL_INVALID_VALUE;
  if (value) memcpy(value, fact, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  const char *extension = getenv("DISGUISE");
  unsigned char uuid[16] = {[15] = BOARD};
  for (int byte = 0; byte < 15; byte++) uuid[byte] = 0xf0 - 0x10 * byte + byte;
  switch (name) {
    case CL_DEVICE_VENDOR: return answer("NVIDIA Corporation", sizeof "NVIDIA Corporation", room, value, size);
    case CL_DEVICE_TYPE: return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, value, size);
    case CL_DEVICE_EXTENSIONS: return answer(extension, strlen(extension) + 1, room, value, size);
    case CL_DEVICE_UUID_KHR: return answer(uuid, sizeof uuid, room, value, size);
    case CL_DEVICE_PCI_BUS_INFO_KHR: return answer((cl_uint[]){0, PCI_BUS, 0, 0}, 4 * sizeof(cl_uint), room, value, size);
    case CAPABILITY_MAJOR_NV: return answer(&(cl_uint){9}, sizeof(cl_uint), room, value, size);
    case PCI_BUS_NV: return answer(&(cl_uint){PCI_BUS}, sizeof(cl_uint), room, value, size);
    case PCI_SLOT_NV:
    case PCI_DOMAIN_NV: return answer(&(cl_uint){0}, sizeof(cl_uint), room, value, size);
    default: return next->clGetDeviceInfo(device, name, room, value, size);
  }
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(&(cl_layer_api_version){CL_LAYER_API_VERSION_100}, sizeof(cl_layer_api_version), room, value, size);
}

cl_int clInitLayer(cl_uint entries, const struct _cl_icd_dispatch *target, cl_uint *entries_out,
                   const struct _cl_icd_dispatch **out) {
  next = target;
  table.clGetDeviceInfo = device_info;
  *entries_out = sizeof table / sizeof(void *);
  *out = &table;
  return CL_SUCCESS;
}
