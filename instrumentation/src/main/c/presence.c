#ifdef __linux__
#include "presence.h"

#include "downcall.h"
#include "hotspot.h"
#include "signals.h"

enum { MAX_LIBRARIES = 512 };

/* The code of every library that could be a framework's. */
static struct span libraries[MAX_LIBRARIES];
static int library_count;
static uint64_t loads;

static int list_library(const struct object *object, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  if (library_count < MAX_LIBRARIES && object_is_frameworks(object) && !object_is_bridge(object) &&
      !is_needed_by_driver(object)) {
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

/* The highest word from there up to the end that may return into the framework, or 0. */
static word find_return(word from, word end, const struct framework *framework) {
  if (SWAP(loads, framework->loads) != framework->loads) {
    library_count = 0;
    objects_iterate(list_library, 0);
  }
  for (word at = end - WORD; at >= from; at -= WORD) {
    word address = stack_word(at);
    if (framework_holds(framework, address) && may_be_code(address)) {
      return at;
    }
  }
  return 0;
}

/*
 * Without unwinding, a word in the native frames may be an earlier call's leftover. So the
 * framework must be the only library that they name. Their end is known only for a blocked thread.
 */
static enum presence read_native_frames(word thread, word sp, const struct framework *framework,
                                        int *is_blocked) {
  /* The JVM leaves a native call more room than this. */
  enum { WINDOW = 16U << 10U };
  word found = find_return(sp - WINDOW, sp, framework);
  word end = found ? downcall_blocked_sp(integer(word_at(thread, more.os_thread), more.system_id)) : 0;
  *is_blocked = end != 0;
  if (!found || found < end) {
    return OUTSIDE;
  }
  for (word at = sp - WORD; at >= end && at >= sp - WINDOW; at -= WORD) {
    word address = stack_word(at);
    if (may_be_code(address) && !framework_holds(framework, address)) {
      return PERHAPS;
    }
  }
  return INSIDE;
}

/* The words around the edge of its Java frames, which a call of another function changes. */
static uint64_t glance_at(word thread, word sp) {
  enum { BELOW = 128, ABOVE = 384 };
  word base = word_at(thread, more.stack_base);
  uint64_t sum = sp;
  for (word at = sp - BELOW; at < sp + ABOVE && at < base; at += WORD) {
    sum += stir(at, stack_word(at));
  }
  return sum;
}

/* Hundreds may be blocked in other libraries, so one that stays outside is read ever more rarely. */
static enum presence by_native_frames(word thread, word sp, const struct framework *framework,
                                      struct sighting *last) {
  enum { SHORTEST_NS = MILLISECOND / 20, LONGEST_NS = 50 * MILLISECOND };
  uint64_t key = stir(glance_at(thread, sp), framework->libraries[0].from);
  if (key != last->key || now_ns() - last->read_ns > last->holds_ns) {
    int was_outside = key == last->key && last->presence == OUTSIDE;
    int is_blocked = 0;
    last->presence = read_native_frames(thread, sp, framework, &is_blocked);
    if (was_outside && last->presence == OUTSIDE) {
      last->holds_ns = last->holds_ns < LONGEST_NS / 4 ? 4 * last->holds_ns : LONGEST_NS;
    } else {
      last->holds_ns = is_blocked && last->presence != OUTSIDE ? MILLISECOND : SHORTEST_NS;
    }
    last->key = key;
    last->read_ns = now_ns();
  }
  return last->presence;
}

/* An address in the native code that has called back into Java, or 0. FFM leaves no anchor to find. */
static word find_callback(word thread, word sp, const struct framework *framework) {
  word function = downcall_below_callback(thread, sp).function;
  word found = function ? 0 : find_return(sp, word_at(thread, more.stack_base), framework);
  return found && downcall_has_upcall(sp, found) ? stack_word(found) : function;
}

enum presence presence_of(word thread, const struct framework *framework, struct sighting *last) {
  word sp = downcall_java_sp(thread);
  struct downcall call = downcall_innermost(thread);
  /* While a thread runs Java code, its frames cannot be read. */
  uint64_t place = stir(stir(sp, call.function), framework->libraries[0].from);
  if (sp && SWAP(last->place, place) != place) {
    last->calling_back = find_callback(thread, sp, framework);
  }
  if (framework_holds(framework, call.function)) {
    return INSIDE;
  }
  if (!sp || !call.looks_up) {
    last->key = 0;
  } else if (by_native_frames(thread, sp, framework, last) != OUTSIDE) {
    return call.function == ANY_FUNCTION ? last->presence : PERHAPS;
  }
  return last->calling_back == ANY_FUNCTION || framework_holds(framework, last->calling_back)
             ? PERHAPS
             : OUTSIDE;
}

#endif
