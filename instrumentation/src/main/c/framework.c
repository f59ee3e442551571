#ifdef __linux__
#include "framework.h"

#include "lookups.h"
#include "signals.h"

static __thread struct framework own;
static __thread int has_looked, is_pooled, is_settled;
static __thread word owner;
/* The library whose users are being added. */
static __thread char needed[256];

int framework_holds(const struct framework *framework, word address) {
  for (int i = 0; i < framework->count; i++) {
    if (span_holds(framework->libraries[i], address)) {
      return 1;
    }
  }
  return 0;
}

static int is_pool(const struct object *object) {
  return is_among(object_linked_name(object), "libgomp libomp libiomp libtbb");
}

int object_is_runtime(const struct object *object) {
  return is_pool(object) || is_among(object_linked_name(object),
                                     "ld- libc.so libc.musl libpthread libstdc++ libc++ libgcc");
}

int object_is_frameworks(const struct object *object) {
  return object->file[0] && !object_is_runtime(object) && !listener_is_jdks_file(object->file) &&
         listener_is_news(object->file);
}

int object_is_bridge(const struct object *object) {
  return object_exports(object, "Java_com_sun_jna_Native_invokeInt") ||
         object_exports(object, "Java_com_kenai_jffi_Foreign_getVersion");
}

/* A library that calls one which is linked to it only lends its threads, as Boost's does. */
static void own_if_framework(const struct object *object) {
  word start = object_span(object).from;
  is_pooled |= !owner && (is_pool(object) || is_in_driver(start));
  if (start == owner || !object_is_frameworks(object)) {
    return;
  }
  is_settled = owner && !object_needs(object, own.name);
  if (!is_settled) {
    is_pooled |= owner != 0;
    owner = start;
    (void)snprintf(own.name, sizeof own.name, "%s", object_linked_name(object));
  }
}

/* The outermost, as a framework may launch through other libraries. */
static void find_owner(void) {
  enum { DEPTH = 256 };
  void *addresses[DEPTH];
  is_settled = 0;
  for (int i = backtrace ? backtrace(addresses, DEPTH) : 0; !is_settled && i-- > 0;) {
    objects_visit_holder(own_if_framework, (word)addresses[i]);
  }
}

static void add(const struct object *object) {
  struct span span = object_span(object);
  if (!framework_holds(&own, span.from) &&
      own.count < (int)(sizeof own.libraries / sizeof *own.libraries)) {
    own.libraries[own.count++] = span;
  }
}

static void copy_name(const struct object *object) {
  (void)snprintf(needed, sizeof needed, "%s", object_linked_name(object));
}

/* objects_visit would wait for a library's constructor, which may be waiting for this thread. */
static int add_if_user(const struct object *object, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  if (object_needs(object, needed)) {
    add(object);
  }
  return 0;
}

const struct framework *framework_of_thread(void) {
  /* A pool's or a driver's thread works for one library after another. */
  if (!has_looked || is_pooled) {
    word before = SWAP(owner, 0);
    has_looked = 1;
    find_owner();
    own.loads = owner == before ? own.loads : 0;
  }
  uint64_t loads = owner ? objects_loaded() : 0;
  if (loads != own.loads) {
    own.loads = loads;
    own.count = 0;
    objects_visit_holder(add, owner);
    for (int i = 0; i < own.count; i++) {
      objects_visit_holder(copy_name, own.libraries[i].from);
      objects_iterate(add_if_user, 0);
    }
  }
  return owner ? &own : 0;
}

#endif
