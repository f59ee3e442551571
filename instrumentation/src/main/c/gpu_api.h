/*
 * What the C must know of a GPU API before Java is awake: the counterpart of GpuApi.java. NVTX and the
 * APIs that are not recorded are noticed in the same way, and have no functions here.
 */
#ifndef GPUAGENT_GPU_API_H
#define GPUAGENT_GPU_API_H

#include "objects.h"

/*
 * The texts are lists of prefixes, which spaces separate. A request is some bits of the API's own,
 * which reach its Backend.hook. The functions run inside a look-up, on any thread.
 */
struct gpu_api {
  /* All of its functions, and those with which a program starts to use it. */
  const char *functions, *first_functions;
  /* A driver's libraries have such a name, or export this whole name. Either may be missing. */
  const char *driver_files, *driver_export;
  /* The request with which Java says that it expects a use. */
  uint32_t expecting_request;

  /* Precedes each recording. */
  void (*reset)(void);
  /* A library has imported or looked up one of the first functions. */
  void (*expect_use)(void);
  /* Takes each library once. Of those from before the recording, it gives what Java should know. */
  uint32_t (*read_library)(const struct object *object, int is_earlier);
  /* What there is to hook now and was not asked for before, or 0. */
  uint32_t (*take_request)(void);

  /* The rest is optional. This one follows a round of read_library on new libraries. */
  void (*libraries_are_read)(void);
  /* Ends a recording after which the JVM goes on. */
  void (*stop)(void);
  /* Whether that file may only be working for a binding. */
  int (*may_serve_binding)(const char *file);
  /* The functions that a loader looks up in a driver, and the request that follows from that. */
  const char *driver_functions;
  uint32_t (*driver_is_opened)(void *library);
  /* The functions that hand out other functions, and what a look-up gets in place of one. */
  const char *finding_functions;
  word (*stub_for)(const char *name, word function);

  struct gpu_api *next;
};

extern struct gpu_api *gpu_apis;

/* Adds it to that list as the library loads. */
#define GPU_API(api)                                                                               \
  static __attribute__((constructor)) void add_api(void) {                                         \
    (api).next = gpu_apis;                                                                         \
    gpu_apis = &(api);                                                                             \
  }

#define EACH_API(api) for (const struct gpu_api *(api) = gpu_apis; (api); (api) = (api)->next)

#endif
