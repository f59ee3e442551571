/* Finds the libraries of GPU drivers: the drivers, what they are linked to, and what they open. */
#ifdef __linux__

#include "gpu_api.h"
#include "lookups.h"
#include "signals.h"

enum { MAX_NEEDS = 512, MAX_LIBRARIES = 256 };

/* Both tables only grow. The first has hashes of file names. */
static uint64_t needs[MAX_NEEDS];
static struct library {
  word from, to;
  uint64_t name;
} libraries[MAX_LIBRARIES];
static uint64_t bookmark;
static __thread int found_library, found_need;

/* The place of a value in a table, or -1. Where `added` is given, a new one is put in. */
static int place_in(void *table, size_t stride, int count, word value, int *added) {
  for (int i = 0; i < count; i++) {
    word *entry = (word *)((uint8_t *)table + i * stride);
    word present = LOAD(*entry);
    if (!present && !added) {
      break;
    }
    if (!present && __atomic_compare_exchange_n(entry, &present, value, 0, __ATOMIC_SEQ_CST,
                                                __ATOMIC_SEQ_CST)) {
      *added = 1;
      return i;
    }
    if (present == value) {
      return i;
    }
  }
  return -1;
}

static uint64_t hash_of(const char *path) {
  uint64_t hash = 0;
  for (const char *next = file_name(path); *next; next++) {
    hash = stir(hash, (uint8_t)*next);
  }
  return hash | 1U;
}

static void note_need(const char *name) {
  place_in(needs, sizeof *needs, MAX_NEEDS, hash_of(name), &found_need);
}

int is_in_driver(word address) {
  for (int i = 0; i < MAX_LIBRARIES && LOAD(libraries[i].from); i++) {
    if (span_holds((struct span){libraries[i].from, LOAD(libraries[i].to)}, address)) {
      return 1;
    }
  }
  return 0;
}

static void adopt(const struct object *object) {
  /* A driver may look things up in the launcher, which has no name. */
  if (!object->file[0]) {
    return;
  }
  object_visit_needs(object, note_need);
  /* The rest, such as the kernels that a CPU driver loads by the thousand, can do nothing of interest. */
  if (object_imports(object, "dlsym") || object_imports(object, "sigaction") ||
      object_imports(object, "signal")) {
    struct span span = object_span(object);
    int place = place_in(libraries, sizeof *libraries, MAX_LIBRARIES, span.from, &found_library);
    if (place >= 0) {
      libraries[place].name = hash_of(object->file);
      STORE(libraries[place].to, span.to);
    }
    signals_patch(object);
  }
}

int is_needed_by_driver(const struct object *object) {
  return place_in(needs, sizeof *needs, MAX_NEEDS, hash_of(object->file), 0) >= 0;
}

static void adopt_if_needed(const struct object *object) {
  if (is_needed_by_driver(object)) {
    adopt(object);
  }
}

/* A library that lies where a driver's was is no driver for that. */
static void forget_unloaded(const struct object *object) {
  struct span span = object_span(object);
  for (int i = 0; i < MAX_LIBRARIES && LOAD(libraries[i].from); i++) {
    if (libraries[i].from < span.to && span.from < LOAD(libraries[i].to) &&
        libraries[i].name != hash_of(object->file)) {
      STORE(libraries[i].to, 0);
    }
  }
}

/* A loader counts too. A JNI library with one built in is still the program's. */
static int is_driver(const struct object *object) {
  EACH_API(api) {
    if (is_among(file_name(object->file), api->driver_files) ||
        (api->driver_export && object_exports(object, api->driver_export) &&
         !object_mentions(object, "Java_"))) {
      return 1;
    }
  }
  return 0;
}

static void adopt_if_driver(const struct object *object) {
  forget_unloaded(object);
  if (is_driver(object)) {
    adopt(object);
  } else {
    adopt_if_needed(object);
  }
}

static int adopt_the_rest(void) {
  while (found_need) {
    found_need = 0;
    objects_visit(adopt_if_needed, 0);
  }
  int found = found_library;
  found_library = 0;
  return found;
}

int drivers_find(void) {
  objects_visit(adopt_if_driver, &bookmark);
  adopt_the_rest();
  return LOAD(libraries[0].from) != 0;
}

void drivers_look(void *library, const void *caller) {
  objects_visit(adopt_if_driver, &bookmark);
  if (library && is_in_driver((word)caller)) {
    objects_visit_opened(adopt, library);
  }
  if (adopt_the_rest()) {
    signals_take_back();
  }
}

#endif
