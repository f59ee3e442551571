/*
 * Names the library in which a sample has found a thread. That thread may end at any time, so the
 * kernel does all the reading.
 */
#ifdef __linux__
#include "downcall.h"
#include "framework.h"
#include "hotspot.h"
#include "lookups.h"

enum { WINDOW_WORDS = 2048, PAGE_WORDS = 512 };

static __thread char name[128];
static __thread word wanted;
/* An earlier call may have left its addresses on the stack, so the highest of these gives the name. */
static __thread enum { NONE, JVM, BRIDGE, RUNTIME, DRIVER, LIBRARY } kind, named;

static word read_word(int memory, word address) {
  word value = 0;
  return address && pread(memory, &value, sizeof value, (long)address) == sizeof value ? value : 0;
}

static void classify(const struct object *object) {
  if (!object_has_code_at(object, wanted)) {
    return;
  }
  int is_jvms = !object->file[0] || !strcmp(file_name(object->file), "libjvm.so") ||
                listener_is_jdks_file(object->file) || object_holds(object, (word)classify);
  kind = is_jvms                        ? JVM
         : object_is_bridge(object)     ? BRIDGE
         : object_is_runtime(object)    ? RUNTIME
         : object_is_frameworks(object) ? LIBRARY
                                        : DRIVER;
  if (kind >= RUNTIME && kind >= named) {
    named = kind;
    (void)snprintf(name, sizeof name, "%s", object_linked_name(object));
  }
}

static void look_up(word address) {
  wanted = address;
  kind = NONE;
  objects_visit_holder(classify, address);
}

/* The outermost library on the native stack, or else a driver's or the system's own. */
static void search_stack(int memory, word thread) {
  word words[PAGE_WORDS];
  word sp = read_word(memory, thread + vm.thread_anchor + vm.anchor_sp);
  word end = downcall_blocked_sp(
      (int32_t)read_word(memory, read_word(memory, thread + more.os_thread) + more.system_id));
  for (word i = 0; sp && i < WINDOW_WORDS && sp - (i + 1) * WORD >= end && kind != LIBRARY; i++) {
    word from = sp - (i + PAGE_WORDS) * WORD;
    if (i % PAGE_WORDS == 0 && pread(memory, words, sizeof words, (long)from) != sizeof words) {
      return;
    }
    word value = words[PAGE_WORDS - 1 - i % PAGE_WORDS];
    if (value >> 32U && !(value >> 48U)) {
      look_up(value);
    }
  }
}

/* The method is a jmethodID, or 0 for an FFM downcall. Gives null for the JDK's own code. */
EXPORT word JNI_METHOD(instrumentation_stack_Jvmti_libraryOf, word thread, word method) {
  int memory = downcall_prepare() ? open("/proc/self/mem", O_CLOEXEC) : -1;
  if (memory < 0) {
    return 0;
  }
  name[0] = 0;
  named = NONE;
  word known = read_word(memory, method);
  look_up(known ? read_word(memory, known + more.method_size) : 0);
  if (kind == NONE || kind == BRIDGE) {
    word field = jvm_field(env, "java/lang/Thread", "eetop", "J");
    search_stack(memory, field ? CALL(env, GET_LONG_FIELD, thread, field) : 0);
  }
  close(memory);
  return name[0] ? CALL(env, NEW_STRING_UTF, (word)name) : 0;
}

#endif
