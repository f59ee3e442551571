// Finds extensions' functions as a library does that is linked to the loader.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>

void *find(cl_platform_id platform, const char *name) {
#ifdef OLDER
  (void)platform;
  return clGetExtensionFunctionAddress(name);
#else
  return clGetExtensionFunctionAddressForPlatform(platform, name);
#endif
}
