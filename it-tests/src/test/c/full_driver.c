// PoCL as a driver that allocates at the first use and has no memory left: it refuses each launch.
// A layer would not do, as native hooks lie beneath layers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_int refuse(void) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; }

__attribute__((constructor)) static void fill_up(void) {
  void *(*find)(const char *) = dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
  cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
  cl_platform_id platform = 0;
  platforms(1, &platform, 0);
  void **launch = (void **)&(*(struct _cl_icd_dispatch **)platform)->clEnqueueNDRangeKernel;
  mprotect((char *)launch - (uintptr_t)launch % getpagesize(), 1, PROT_READ | PROT_WRITE);
  *launch = refuse;
}
