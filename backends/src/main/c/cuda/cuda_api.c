/* How a use of CUDA shows in a program's libraries. */
#ifdef __linux__
#include "gpu_api.h"

/* The request. CudaBackend.java has the same. */
enum { DRIVER = 4 };

static int is_expected, is_loaded, is_asked_for;

static void reset(void) {
  STORE(is_expected, 0);
  STORE(is_asked_for, 0);
}

static void expect_use(void) { STORE(is_expected, 1); }

static uint32_t read_library(const struct object *object, int is_earlier) {
  /* A framework may bring a CUPTI, where the agent has found none. */
  if (!is_earlier && is_among(object_linked_name(object), "libcupti.so")) {
    STORE(is_asked_for, 0);
  }
  if (is_among(file_name(object->file), "libcuda.so")) {
    STORE(is_loaded, 1);
  }
  return LOAD(is_loaded) ? DRIVER : 0;
}

static uint32_t take_request(void) {
  return LOAD(is_expected) && LOAD(is_loaded) && !SWAP(is_asked_for, 1) ? DRIVER : 0;
}

static int may_serve_binding(const char *file) {
  return !LOAD(is_expected) &&
         is_among(file, "libcudart libcublas libcudnn libcufft libcurand libcusparse libcusolver");
}

static struct gpu_api cuda = {
    .functions = "cu __cuda",
    .first_functions = "cuInit cuGetProcAddress cuLaunch cuMem cuCtx cudaMalloc cudaLaunch "
                       "cudaMemcpy cudaGetDevice cudaSetDevice cublas cudnn cufft curand cusparse "
                       "cusolver __cudaLaunch",
    .driver_files = "libcuda.so libnvidia- libnvrtc",
    .expecting_request = DRIVER,
    .reset = reset,
    .expect_use = expect_use,
    .read_library = read_library,
    .take_request = take_request,
    .may_serve_binding = may_serve_binding};
GPU_API(cuda)

#endif
