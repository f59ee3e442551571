/* How a use of OpenCL shows in a program's libraries. */
#ifdef __linux__
#include "cl.h"
#include "gpu_api.h"
#include "lookups.h"

/* Requests. OpenClBackend.java has the same. */
enum { LOADERS = 1, DRIVER = 2 };

#define DRIVER_ENTRY "clGetExtensionFunctionAddress"
#define KNOWN_DRIVERS "libpocl.so libnvidia-opencl libamdocl libigdrcl libRusticlOpenCL"

static word driver_entry;
/* Any library that is loaded since may be one more loader. */
static uint64_t loads_when_asked;
static __thread int is_expected, driver_is_new;

static void reset(void) {
  STORE(loads_when_asked, 0);
  STORE(driver_entry, 0);
  is_expected = 0;
  cl_reset_stubs();
}

static void expect_use(void) { is_expected = 1; }

void cl_ask_for_hooks(void) {
  expect_use();
  listener_ask(1);
}

static uint32_t read_library(const struct object *object, int is_earlier) {
  driver_is_new |= !is_earlier && is_among(file_name(object->file), KNOWN_DRIVERS);
  return is_earlier && object_mentions(object, DRIVER_ENTRY) ? DRIVER : 0;
}

/* A plugin may hand its functions over as it loads, and be at work before any look-up. */
static void warn_if_missed(void) {
  static const char line[] = "gpuagent: a library began to use OpenCL unnoticed, so its first work "
                             "is not recorded: use native=on with LD_PRELOAD=libOpenCL.so.1\n";
  if (driver_is_new && is_expected && !LOAD(loads_when_asked)) {
    write(2, line, sizeof line - 1);
  }
  driver_is_new = 0;
}

static uint32_t take_request(void) {
  uint64_t loads = is_expected ? objects_loaded() : 0;
  is_expected = 0;
  return loads && SWAP(loads_when_asked, loads) != loads ? LOADERS : 0;
}

static uint32_t driver_is_opened(void *library) {
  word entry = (word)dlsym(library, DRIVER_ENTRY);
  return entry && SWAP(driver_entry, entry) != entry ? DRIVER : 0;
}

static struct gpu_api opencl = {
    .functions = "cl",
    .first_functions = "clGetPlatformIDs clGetDeviceIDs clCreate clEnqueue clFinish " DRIVER_ENTRY
                       "ForPlatform",
    .driver_export = DRIVER_ENTRY,
    .expecting_request = LOADERS,
    .reset = reset,
    .expect_use = expect_use,
    .read_library = read_library,
    .take_request = take_request,
    .libraries_are_read = warn_if_missed,
    .driver_functions = "clIcdGetPlatformIDsKHR " DRIVER_ENTRY,
    .driver_is_opened = driver_is_opened,
    .finding_functions = DRIVER_ENTRY,
    .stub_for = cl_stub_for};
GPU_API(opencl)

EXPORT word JNI_METHOD(backends_opencl_DispatchTables_openedDriver) { return LOAD(driver_entry); }

#endif
