#ifdef __linux__

#include "lookups.h"
#include "gpu_api.h"
#include "jvm.h"
#include "patch.h"

typedef void *lookup(void *library, const char *name);

static uint32_t listeners;
static uint64_t bookmark;
static __thread int looking;
static struct redirection lookups;

static void patch_dlsym(const struct object *object, const char *name, word *slot) {
  if (!strcmp(name, "dlsym") && LOAD(listeners)) {
    patch_import(object, slot, &lookups);
  }
}

static void patch_library(const struct object *object) {
  if (!object_holds(object, (word)patch_library)) {
    object_visit_imports(object, patch_dlsym);
  }
}

static void unpatch_dlsym(const struct object *object, const char *name, word *slot) {
  (void)object, (void)name;
  unpatch_import(slot, &lookups);
}

static void unpatch_library(const struct object *object) {
  object_visit_imports(object, unpatch_dlsym);
}

/* Tells whether the answer is to be a hook: an FFM program may ask the JDK for dlsym itself. */
static __attribute__((noinline)) int look(void *library, const char *name, const void *caller) {
  /* RTLD_NEXT is for wrappers, which ask from inside malloc and the like. */
  if (library == (void *)-1 || !name || !LOAD(listeners) || is_forked_child() || looking) {
    return 0;
  }
  looking = 1;
  objects_visit(patch_library, &bookmark);
  if (lookups_are_heard_by(DRIVERS)) {
    drivers_look(library, caller);
  }
  int wants_hook = 0;
  if (lookups_are_heard_by(GPU_USE)) {
    listener_look(library, name, caller);
    wants_hook =
        !strcmp(name, "dlsym") && listener_is_jdks(caller) && dlsym(library, name) == (void *)dlsym;
  }
  looking = 0;
  return wants_hook;
}

/*
 * Gives 0 to pass the look-up on. Only in a named library does every caller find the same. A loader
 * keeps what it finds, and may start while only its drivers are listened for.
 */
static __attribute__((noinline)) void *stub_for(void *library, const char *name, lookup *below) {
  if (library && library != (void *)-1 && name && LOAD(listeners) && !is_forked_child() && !looking) {
    EACH_API(api) {
      if (api->stub_for && is_among(name, api->finding_functions)) {
        return (void *)api->stub_for(name, (word)below(library, name));
      }
    }
  }
  return 0;
}

/* What RTLD_NEXT and RTLD_DEFAULT mean depends on the return address, which a tail call keeps. */
#define HOOK(way)                                                                                  \
  static void *hook_##way(void *library, const char *name) {                                       \
    void *entry = nvtx_entry_in(library, name);                                                    \
    if (entry) {                                                                                   \
      return entry;                                                                                \
    }                                                                                              \
    if (look(library, name, __builtin_return_address(0))) {                                        \
      return (void *)lookups.hooks[0];                                                             \
    }                                                                                              \
    void *stub = stub_for(library, name, (lookup *)lookups.below[way]);                            \
    if (stub) {                                                                                    \
      return stub;                                                                                 \
    }                                                                                              \
    TAIL_CALL return ((lookup *)lookups.below[way])(library, name);                                \
  }
#define ADDRESS(way) (word) hook_##way,
EACH_WAY(HOOK)

static struct redirection lookups = {{EACH_WAY(ADDRESS)}, {(word)dlsym}};

void lookups_listen(enum listener listener) {
  if (!__atomic_fetch_or(&listeners, listener, __ATOMIC_SEQ_CST)) {
    STORE(bookmark, 0);
  }
  objects_visit(patch_library, &bookmark);
}

void lookups_stop(enum listener listener) {
  if (!__atomic_and_fetch(&listeners, ~(uint32_t)listener, __ATOMIC_SEQ_CST)) {
    objects_visit(unpatch_library, 0);
  }
}

int lookups_are_heard_by(enum listener listener) {
  return (LOAD(listeners) & listener) && !is_forked_child();
}

/* From Java 24, linking a method by its name warns, and this may be a JVM that has no GPU work. */
EXPORT int32_t JNI_OnLoad(word vm, void *reserved) {
  enum { JNI_VERSION = 0x00010008 };
  word env = 0;
  (void)reserved;
  java_vm = vm;
  fork_note_parent();
  CALL(vm, GET_ENV, (word)&env, JNI_VERSION);
  signals_link(env);
  listener_link(env);
  return JNI_VERSION;
}

#endif
