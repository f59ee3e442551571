/* Tells of the GPU APIs that the agent does not record. It needs no Java for that. */
#ifdef __linux__
#include "gpu_api.h"
#include "signals.h"

/* UnseenApis.java has the same, in this order. */
static const struct {
  const char *files, *name;
} apis[] = {{"libvulkan.so", "Vulkan"}, {"libamdhip64", "HIP"}, {"libze_loader", "Level Zero"}};

static uint32_t in_use;

static void reset(void) { STORE(in_use, 0); }

/* One that a driver has loaded does the work of an API that is recorded. */
static uint32_t read_library(const struct object *object, int is_earlier) {
  (void)is_earlier;
  for (uint32_t i = 0; i < sizeof apis / sizeof *apis; i++) {
    if (is_among(object_linked_name(object), apis[i].files) &&
        !is_in_driver(object_span(object).from) &&
        !(__atomic_fetch_or(&in_use, 1U << i, __ATOMIC_SEQ_CST) & 1U << i)) {
      char line[128];
      write(2, line,
            snprintf(line, sizeof line,
                     "gpuagent: the program uses %s, whose GPU work is not recorded\n", apis[i].name));
    }
  }
  return 0;
}

static uint32_t take_request(void) { return 0; }

static struct gpu_api unseen = {
    .reset = reset, .read_library = read_library, .take_request = take_request};
GPU_API(unseen)

EXPORT uint32_t JNI_METHOD(instrumentation_natives_UnseenApis_inUse) { return LOAD(in_use); }

#endif
