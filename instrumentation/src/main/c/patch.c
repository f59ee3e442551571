#ifdef __linux__

#include "patch.h"

enum { PROT_READ = 1, PROT_WRITE = 2, PROT_EXEC = 4 };

/* Nothing but system calls happens under it. */
static struct mutex writing;

/* Has the kernel add 0 to the word. Gives 0 if it could, and -EFAULT for a read-only page. */
static long try_write(word *slot) {
  enum { FUTEX_WAKE_OP = 133, ADD_ZERO = 1U << 28U };
  uint32_t nobody = 0;
  long result =
      system_call(SYS_FUTEX, (word)&nobody, FUTEX_WAKE_OP, 0, 0, (word)slot, ADD_ZERO);
  return result < 0 ? result : 0;
}

int patch_word(word *slot, word expected, word value) {
  word read_only = objects_have_code_at((word)slot) ? PROT_READ | PROT_EXEC : PROT_READ;
  word page = (word)slot & -(word)getpagesize();
  pthread_mutex_lock(&writing);
  long refusal = try_write(slot);
  int opened =
      refusal == -EFAULT && !system_call(SYS_MPROTECT, page, 1, read_only | PROT_WRITE, 0, 0, 0);
  int replaced = (!refusal || opened) && __atomic_compare_exchange_n(slot, &expected, value, 0,
                                                                     __ATOMIC_SEQ_CST,
                                                                     __ATOMIC_SEQ_CST);
  if (opened) {
    system_call(SYS_MPROTECT, page, 1, read_only, 0, 0, 0);
  }
  pthread_mutex_unlock(&writing);
  return replaced;
}

static int way_of_hook(const struct redirection *redirection, word address) {
  for (int way = 0; way < WAYS; way++) {
    if (redirection->hooks[way] == address) {
      return way;
    }
  }
  return -1;
}

void patch_import(const struct object *object, word *slot, struct redirection *to) {
  word linked = LOAD(*slot);
  /* A wrapper's own import is its way on to the real function. */
  if (!linked || way_of_hook(to, linked) >= 0 || object_holds(object, to->below[0])) {
    return;
  }
  /* One that points into its own library has not been linked yet. */
  word target = object_holds(object, linked) && object_links_lazily(object) ? to->below[0] : linked;
  for (int way = 0; way < WAYS; way++) {
    word taken = 0;
    if (__atomic_compare_exchange_n(&to->below[way], &taken, target, 0, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST) ||
        taken == target) {
      patch_word(slot, linked, to->hooks[way]);
      return;
    }
  }
}

void unpatch_import(word *slot, const struct redirection *from) {
  int way = way_of_hook(from, LOAD(*slot));
  if (way >= 0) {
    patch_word(slot, from->hooks[way], from->below[way]);
  }
}

EXPORT void JNI_METHOD(instrumentation_host_SharedName_replace, word *slot, word expected,
                       word value) {
  patch_word(slot, expected, value);
}

#endif
