#ifdef __linux__
#include "downcall.h"

#include "framework.h"
#include "hotspot.h"

#define PEEK(address) __atomic_load_n((word *)(address), __ATOMIC_ACQUIRE)

/* By the address of the method, or of its compiled form. */
static struct known {
  word key;
  struct downcall call;
  /* Compiled code may give its place to other code. */
  word blob;
  int32_t compile_id;
} known[1024];

struct more_layout more;
static int is_bridge, is_frameworks, looks_up;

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

static word checked(word base, int64_t offset) {
  return base && base % WORD == 0 && is_readable(base + offset) ? PEEK(base + offset) : 0;
}

word downcall_java_sp(word thread) { return PEEK(thread + vm.thread_anchor + vm.anchor_sp); }

/* The method if it is interpreted, and else where its compiled form has called from. */
static word read_key(word thread, word anchor, word sp, int *is_method) {
  word pc = stack_word(anchor + vm.anchor_pc);
  word fp = stack_word(anchor + vm.anchor_fp);
  pc = pc ? pc : stack_word(sp - WORD);
  *is_method = is_interpreted(pc);
  if (!*is_method) {
    return pc;
  }
  return fp > sp && fp < word_at(thread, more.stack_base) ? stack_word(fp + (word)METHOD * WORD) : 0;
}

static void note_library(const struct object *object) {
  is_bridge = object_is_bridge(object);
  is_frameworks = object_is_frameworks(object);
  looks_up = is_frameworks && object_imports(object, "dlsym");
}

/* A native method is followed by the address of its function. JNA may have generated that. */
static struct downcall call_of(word method) {
  enum { NATIVE = 0x100 };
  word function = checked(method, more.method_size);
  if (!function || !is_readable(method + more.method_flags) ||
      !(READ(uint16_t, method + more.method_flags) & NATIVE)) {
    return (struct downcall){0};
  }
  return objects_visit_holder(note_library, function) && !is_bridge
             ? (struct downcall){function, is_frameworks, looks_up}
             : (struct downcall){ANY_FUNCTION, 1, 1};
}

static int is_named(word blob, const char *prefix) {
  enum { LONGEST_PREFIX = 16 };
  word name = checked(blob, vm.blob_name);
  return name && is_readable(name) && is_readable(name + LONGEST_PREFIX) && starts_with(name, prefix);
}

static struct downcall call_in(word blob) {
  if (is_named(blob, "nep_invoker_blob")) {
    return (struct downcall){ANY_FUNCTION, 1, 1};
  }
  return is_named(blob, "native nmethod") ? call_of(checked(blob, vm.nmethod_method))
                                          : (struct downcall){0};
}

static int32_t compile_id_of(word blob) { return blob ? integer(blob, vm.compile_id) : 0; }

/* An anchor marks where some Java frames end. */
static struct downcall call_from(word thread, word anchor, word sp) {
  int is_method = 0;
  word key = sp ? read_key(thread, anchor, sp, &is_method) : 0;
  if (!key || stack_word(anchor + vm.anchor_sp) != sp ||
      read_key(thread, anchor, sp, &is_method) != key) {
    return (struct downcall){0};
  }
  struct known *slot = &known[stir(0, key) % (sizeof known / sizeof *known)];
  word function = slot->call.function;
  /* Until it is linked, a method has a function of the JVM's. */
  if (slot->key != key || slot->compile_id != compile_id_of(slot->blob) ||
      (is_method && function > ANY_FUNCTION && function != PEEK(key + more.method_size))) {
    word blob = is_method ? 0 : blob_at(key);
    *slot = (struct known){key, is_method ? call_of(key) : call_in(blob), blob, compile_id_of(blob)};
  }
  return slot->call;
}

struct downcall downcall_innermost(word thread) {
  return call_from(thread, thread + vm.thread_anchor, downcall_java_sp(thread));
}

/* A call into Java returns to a stub, whose frame leads to the anchor of the frames further out. */
struct downcall downcall_below_callback(word thread, word sp) {
  enum { FRAME_BYTES = 128 };
  word base = word_at(thread, more.stack_base);
  for (word at = sp + WORD; at < base; at += WORD) {
    word fp = stack_word(at) == (word)vm.call_stub_return ? stack_word(at - WORD) : 0;
    word wrapper = fp > at && fp < base && fp % WORD == 0 ? stack_word(fp + (word)CALL_WRAPPER * WORD) : 0;
    word anchor = wrapper + vm.wrapper_anchor;
    int is_in_stack = wrapper > fp && wrapper < base - FRAME_BYTES && wrapper % WORD == 0;
    word outer = is_in_stack ? stack_word(anchor + vm.anchor_sp) : 0;
    struct downcall call =
        call_from(thread, anchor, outer > wrapper && outer < base && outer % WORD == 0 ? outer : 0);
    if (call.is_frameworks) {
      return call;
    }
  }
  return (struct downcall){0};
}

int downcall_has_upcall(word from, word end) {
  for (word at = from; at < end; at += WORD) {
    word pc = stack_word(at);
    if (!is_interpreted(pc) && is_named(blob_at(pc), "upcall_stub")) {
      return 1;
    }
  }
  return 0;
}

/* Past the outermost Java frame lie the thread's own variables, which change at any time. */
uint64_t downcall_fingerprint(word thread) {
  const uint64_t step = 0x9E3779B97F4A7C15U * 2;
  word sp = downcall_java_sp(thread);
  word base = word_at(thread, more.stack_base);
  uint64_t sum = sp ? stack_word(sp - WORD) : 0;
  uint64_t fingerprint = 0;
  uint64_t factor = 1;
  for (word at = sp; sp && at < base; at += WORD) {
    word value = stack_word(at);
    factor += step;
    sum += (value ^ value >> 32U) * factor;
    fingerprint = value == (word)vm.call_stub_return ? sum : fingerprint;
  }
  return downcall_java_sp(thread) == sp ? fingerprint : 0;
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

#endif
