/*
 * Finds the libraries' copies of NVTX, and becomes their tool unless they get another.
 *
 * At its first use, a copy opens the library that a variable names. Setting that would race with
 * other threads and reach child processes, so the copy's getenv is redirected instead. A copy that
 * has been used already, and found no tool, gets the agent's functions directly.
 */
#ifdef __linux__
#include "gpu_api.h"
#include "lookups.h"
#include "nvtx.h"
#include "patch.h"
#include "ranges.h"

#define VARIABLE "NVTX_INJECTION64_PATH"
/* NVTX 2 is one library for all. */
#define SHARED_COPY "libnvToolsExt"

/* The request. NativeRanges.java has the same. */
enum { RANGES = 16 };

/* How nvtxGlobals_t of NVTX 3 begins. It has no symbol that a library exports. */
struct copy {
  enum { FRESH, STARTED, COMPLETE } state;
  struct nvtx_exports exports;
  size_t version_bytes;
  uint64_t version;
  word set_version;
};

static int is_in_use, is_asked_for;
static const char *own_path;
static struct redirection variables;

static char *answer(char *value, const char *name) {
  return value || strcmp(name, VARIABLE) != 0 || !lookups_are_heard_by(GPU_USE) ? value
                                                                                : (char *)own_path;
}

#define HOOK(way)                                                                                  \
  static char *hook_##way(const char *name) {                                                      \
    return answer(((char *(*)(const char *))variables.below[way])(name), name);                    \
  }
#define ADDRESS(way) (word) hook_##way,
EACH_WAY(HOOK)

static struct redirection variables = {{EACH_WAY(ADDRESS)}, {(word)getenv}};

static void patch_getenv(const struct object *object, const char *name, word *slot) {
  if (!strcmp(name, "getenv")) {
    patch_import(object, slot, &variables);
  }
}

static void unpatch_getenv(const struct object *object, const char *name, word *slot) {
  (void)object, (void)name;
  unpatch_import(slot, &variables);
}

static int is_copy(const struct object *object, const struct copy *copy) {
  enum { VERSION_BYTES = 24, VERSION = 3 };
  return copy->version_bytes == VERSION_BYTES && copy->version == VERSION &&
         copy->exports.bytes == sizeof copy->exports && copy->state <= COMPLETE &&
         object_has_code_at(object, (word)copy->exports.get_table) &&
         object_has_code_at(object, copy->set_version);
}

static void adopt(const struct object *object, const struct copy *copy) {
  if (LOAD(copy->state) != COMPLETE) {
    object_visit_imports(object, patch_getenv);
  } else if (!getenv(VARIABLE) && !nvtx_is_taken(&copy->exports)) {
    nvtx_connect(&copy->exports);
    STORE(is_in_use, 1);
  }
}

static uint32_t read_library(const struct object *object, int is_earlier) {
  (void)is_earlier;
  if (!LOAD(ranges_are_wanted) || object_holds(object, (word)read_library) ||
      !object_imports(object, "dlopen") || !object_imports(object, "getenv")) {
    return 0;
  }
  if (is_among(file_name(object->file), SHARED_COPY)) {
    object_visit_imports(object, patch_getenv);
  }
  struct span data = object_variables(object);
  for (word at = data.from; at + sizeof(struct copy) <= data.to; at += sizeof(word)) {
    if (is_copy(object, (struct copy *)at)) {
      adopt(object, (struct copy *)at);
    }
  }
  return 0;
}

static uint32_t take_request(void) {
  return LOAD(ranges_are_wanted) && LOAD(is_in_use) && !SWAP(is_asked_for, 1) ? RANGES : 0;
}

static void reset(void) {
  struct place place;
  own_path = dladdr((void *)reset, &place) ? place.file : 0;
  STORE(is_asked_for, 0);
}

static void unpatch_library(const struct object *object) {
  object_visit_imports(object, unpatch_getenv);
}

/* Copies keep the agent's functions, which then only register strings. */
static void stop(void) {
  if (LOAD(ranges_are_wanted)) {
    objects_visit(unpatch_library, 0);
  }
}

static struct gpu_api nvtx = {
    .reset = reset, .read_library = read_library, .take_request = take_request, .stop = stop};
GPU_API(nvtx)

EXPORT int InitializeInjectionNvtx2(const struct nvtx_exports *(*get_exports)(uint32_t id)) {
  enum { CALLBACKS = 1 };
  const struct nvtx_exports *exports = get_exports(CALLBACKS);
  struct place place;
  if (!exports || !dladdr((void *)get_exports, &place)) {
    return 0;
  }
  nvtx_connect(exports);
  STORE(is_in_use, 1);
  /* The range that comes next needs a recording. */
  listener_ask(is_among(file_name(place.file), SHARED_COPY) || listener_is_news(place.file));
  return 1;
}

#endif
