/*
 * Finds the libraries' copies of NVTX, and becomes their tool unless they get another.
 *
 * At its first use, a copy opens the library that a variable names. Setting that would race with
 * other threads and reach child processes, so the copy's getenv is redirected instead. So is its
 * dlopen: a constructor may hold the loader's lock, and wait for this thread. A copy that has been
 * used already, and found no tool, gets the agent's functions directly.
 */
#ifdef __linux__
#include "gpu_api.h"
#include "jvm.h"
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
static void *own_library;
static struct redirection variables, openings;

static char *answer(char *value, const char *name) {
  return value || strcmp(name, VARIABLE) != 0 || !lookups_are_heard_by(GPU_USE) ? value
                                                                                : (char *)own_path;
}

#define HOOKS(way)                                                                                 \
  static char *getenv_##way(const char *name) {                                                    \
    return answer(((char *(*)(const char *))variables.below[way])(name), name);                    \
  }                                                                                                \
  static void *dlopen_##way(const char *file, int flags) {                                         \
    if (file && file == own_path) {                                                                \
      return own_library;                                                                          \
    }                                                                                              \
    TAIL_CALL return ((void *(*)(const char *, int))openings.below[way])(file, flags);             \
  }
#define GETENV(way) (word) getenv_##way,
#define DLOPEN(way) (word) dlopen_##way,
EACH_WAY(HOOKS)

static struct redirection variables = {{EACH_WAY(GETENV)}, {(word)getenv}};
static struct redirection openings = {{EACH_WAY(DLOPEN)}, {(word)dlopen}};

static void patch(const struct object *object, const char *name, word *slot) {
  if (!strcmp(name, "getenv")) {
    patch_import(object, slot, &variables);
  } else if (!strcmp(name, "dlopen")) {
    patch_import(object, slot, &openings);
  }
}

static void unpatch(const struct object *object, const char *name, word *slot) {
  (void)object, (void)name;
  unpatch_import(slot, &variables);
  unpatch_import(slot, &openings);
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
    object_visit_imports(object, patch);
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
    object_visit_imports(object, patch);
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
  if (!own_path && dladdr((void *)reset, &place)) {
    own_library = dlopen(place.file, RTLD_LAZY | RTLD_NOLOAD);
    own_path = own_library ? place.file : 0;
  }
  STORE(is_asked_for, 0);
}

static void unpatch_library(const struct object *object) {
  object_visit_imports(object, unpatch);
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

static __thread int is_news;

static void note_if_news(const struct object *object) { is_news = listener_is_news(object->file); }

EXPORT int InitializeInjectionNvtx2(const struct nvtx_exports *(*get_exports)(uint32_t id)) {
  enum { CALLBACKS = 1 };
  const struct nvtx_exports *exports = get_exports(CALLBACKS);
  word env = 0;
  if (exports) {
    nvtx_connect(exports);
    STORE(is_in_use, 1);
    objects_visit_holder(note_if_news, (word)get_exports);
    /* The range that comes next needs a recording. A native thread may hold up the loader. */
    listener_ask(is_news && jvm_thread_state(&env) != FOREIGN);
  }
  return 1;
}

void *nvtx_entry_in(void *library, const char *name) {
  int is_asked = library && library == own_library && name && !strcmp(name, "InitializeInjectionNvtx2");
  return is_asked ? (void *)InitializeInjectionNvtx2 : 0;
}

#endif
