#ifdef __linux__
#include "presence.h"

#include "downcall.h"
#include "hotspot.h"

enum { MAX_LIBRARIES = 512 };

/* The code of every library that could be a framework's. */
static struct span libraries[MAX_LIBRARIES];
static int library_count;
static uint64_t loads;

static int list_library(const struct object *object, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  if (library_count < MAX_LIBRARIES && object_is_frameworks(object) && !object_is_bridge(object)) {
    libraries[library_count++] = object_code(object);
  }
  return 0;
}

static int may_be_code(word address) {
  for (int i = 0; address >> 32U && i < library_count; i++) {
    if (span_holds(libraries[i], address)) {
      return 1;
    }
  }
  return library_count == MAX_LIBRARIES;
}

/*
 * Without unwinding, a word in the native frames may be an earlier call's leftover. So the
 * framework must be the only library that they name. Their end is known only for a blocked thread.
 */
static enum presence read_native_frames(word sp, word end, const struct framework *framework) {
  /* The JVM leaves a native call more room than this. */
  enum { WINDOW = 16U << 10U };
  word from = end > sp - WINDOW ? end : sp - WINDOW;
  if (SWAP(loads, framework->loads) != framework->loads) {
    library_count = 0;
    objects_iterate(list_library, 0);
  }
  int is_named = 0;
  for (word at = sp - WORD; !is_named && at >= from; at -= WORD) {
    word address = stack_word(at);
    is_named = framework_holds(framework, address) && may_be_code(address);
  }
  for (word at = sp - WORD; is_named && at >= from; at -= WORD) {
    word address = stack_word(at);
    if (may_be_code(address) && !framework_holds(framework, address)) {
      return PERHAPS;
    }
  }
  return is_named ? INSIDE : OUTSIDE;
}

static enum presence by_native_frames(word thread, word sp, const struct framework *framework,
                                      struct sighting *last) {
  uint64_t key = stir(downcall_fingerprint(thread), framework->libraries[0].from);
  if (key != last->key || now_ns() > last->until_ns) {
    word end = downcall_blocked_sp(integer(word_at(thread, more.os_thread), more.system_id));
    last->presence = read_native_frames(sp, end, framework);
    last->key = key;
    last->until_ns = now_ns() + (end ? MILLISECOND : MILLISECOND / 20);
  }
  return last->presence;
}

enum presence presence_of(word thread, const struct framework *framework, struct sighting *last) {
  word sp = downcall_java_sp(thread);
  struct downcall call = downcall_innermost(thread);
  /* While a thread runs Java code, its frames cannot be read. */
  uint64_t place = stir(sp, call.function);
  if (sp && SWAP(last->place, place) != place) {
    last->calling_back = downcall_below_callback(thread, sp).function;
  }
  if (framework_holds(framework, call.function)) {
    return INSIDE;
  }
  enum presence presence = sp && call.looks_up ? by_native_frames(thread, sp, framework, last) : OUTSIDE;
  if (presence != OUTSIDE) {
    return call.function == ANY_FUNCTION ? presence : PERHAPS;
  }
  return last->calling_back == ANY_FUNCTION || framework_holds(framework, last->calling_back)
             ? PERHAPS
             : OUTSIDE;
}

#endif
