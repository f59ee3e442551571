#ifdef __linux__
#include "downcall.h"

#include "hotspot.h"

#define PEEK(address) __atomic_load_n((word *)(address), __ATOMIC_ACQUIRE)

/* By the address of the method, or of its compiled form. */
static struct known {
  word key, function;
} known[1024];

struct more_layout more;
static int is_bridge;

int downcall_prepare(void) {
  static int is_ready;
  if (!LOAD(is_ready) && !hotspot_read_layout()) {
    int64_t os_thread = jvm_layout("JavaThread", "_osthread");
    more = (struct more_layout){.method_size = jvm_layout("Method", 0),
                                .method_flags = jvm_layout("Method", "_access_flags"),
                                .stack_base = jvm_layout("JavaThread", "_stack_base"),
                                /* Java 25 lists it under the base class. */
                                .os_thread = os_thread < 0 ? jvm_layout("Thread", "_osthread") : os_thread,
                                .system_id = jvm_layout("OSThread", "_thread_id")};
    STORE(is_ready, more.method_size >= 0 && more.method_flags >= 0 && more.stack_base >= 0 &&
                        more.os_thread >= 0 && more.system_id >= 0);
  }
  return LOAD(is_ready);
}

static int is_readable(word address) {
  struct time no_time = {0, 0};
  word aligned = address & -(word)WORD;
  return system_call(SYS_FUTEX, aligned, FUTEX_WAIT, ~0U, (word)&no_time, 0, 0) != -EFAULT;
}

static word checked(word base, int64_t offset) {
  return base && base % WORD == 0 && is_readable(base + offset) ? PEEK(base + offset) : 0;
}

/* 0 while it runs Java code. */
static word java_sp(word thread) { return PEEK(thread + vm.thread_anchor + vm.anchor_sp); }

/* The method if it is interpreted, and else where its compiled form has called from. */
static word read_key(word thread, word sp, int *is_method) {
  word pc = PEEK(thread + vm.thread_anchor + vm.anchor_pc);
  word fp = PEEK(thread + vm.thread_anchor + vm.anchor_fp);
  pc = pc ? pc : PEEK(sp - WORD);
  *is_method = is_interpreted(pc);
  if (!*is_method) {
    return pc;
  }
  return fp > sp && fp < word_at(thread, more.stack_base) ? PEEK(fp + (word)METHOD * WORD) : 0;
}

static void note_if_bridge(const struct object *object) { is_bridge = object_is_bridge(object); }

/* A native method is followed by the address of its function. JNA may have generated that. */
static word function_of(word method) {
  enum { NATIVE = 0x100 };
  word function = checked(method, more.method_size);
  if (!function || !is_readable(method + more.method_flags) ||
      !(READ(uint16_t, method + more.method_flags) & NATIVE)) {
    return 0;
  }
  return objects_visit_holder(note_if_bridge, function) && !is_bridge ? function : ANY_FUNCTION;
}

static word function_called_at(word pc) {
  enum { LONGEST_NAME = 16 };
  word blob = blob_at(pc);
  word name = checked(blob, vm.blob_name);
  if (!name || !is_readable(name) || !is_readable(name + LONGEST_NAME)) {
    return 0;
  }
  if (starts_with(name, "nep_invoker_blob")) {
    return ANY_FUNCTION;
  }
  return starts_with(name, "native nmethod") ? function_of(checked(blob, vm.nmethod_method)) : 0;
}

word downcall_function(word thread) {
  int is_method = 0;
  word sp = java_sp(thread);
  word key = sp ? read_key(thread, sp, &is_method) : 0;
  if (!key || java_sp(thread) != sp || read_key(thread, sp, &is_method) != key) {
    return 0;
  }
  struct known *slot = &known[stir(0, key) % (sizeof known / sizeof *known)];
  if (slot->key != key) {
    *slot = (struct known){key, is_method ? function_of(key) : function_called_at(key)};
  }
  /* Until it is linked, a method has a function of the JVM's. */
  word function = slot->function;
  if (is_method && function > ANY_FUNCTION && function != PEEK(key + more.method_size)) {
    slot->function = function_of(key);
  }
  return slot->function;
}

/* Past the outermost Java frame lie the thread's own variables, which change at any time. */
uint64_t downcall_fingerprint(word thread) {
  const uint64_t step = 0x9E3779B97F4A7C15U * 2;
  word sp = java_sp(thread);
  word base = word_at(thread, more.stack_base);
  uint64_t sum = sp ? PEEK(sp - WORD) : 0;
  uint64_t fingerprint = 0;
  uint64_t factor = 1;
  for (word at = sp; sp && at < base; at += WORD) {
    word value = word_at(at, 0);
    factor += step;
    sum += (value ^ value >> 32U) * factor;
    fingerprint = value == (word)vm.call_stub_return ? sum : fingerprint;
  }
  return java_sp(thread) == sp ? fingerprint : 0;
}

/* The last word but one of the kernel's line. */
word downcall_blocked_sp(int32_t id) {
  char text[256];
  (void)snprintf(text, sizeof text, "/proc/self/task/%d/syscall", id);
  int file = open(text, O_CLOEXEC);
  if (file < 0) {
    return 0;
  }
  long bytes = read(file, text, sizeof text - 1);
  close(file);
  text[bytes > 0 ? bytes : 0] = 0;
  char *space = strrchr(text, ' ');
  if (space) {
    *space = 0;
    space = strrchr(text, ' ');
  }
  return space ? strtoul(space, 0, 16) : 0;
}

int downcall_reaches(word thread, const struct framework *framework, int *is_blocked) {
  /* The JVM leaves a native call more room than this. */
  enum { WINDOW = 16U << 10U };
  word sp = java_sp(thread);
  word end = sp ? downcall_blocked_sp(integer(word_at(thread, more.os_thread), more.system_id)) : 0;
  *is_blocked = end != 0;
  for (word at = sp - WORD; sp && at >= end && at >= sp - WINDOW; at -= WORD) {
    if (framework_holds(framework, word_at(at, 0))) {
      return 1;
    }
  }
  return 0;
}

#endif
