/* Tells a child from the JVM's own process, and keeps a fork from copying a lock that we hold. */
#ifdef __linux__

#include "system.h"

/* glibc has the first, and musl the second. */
typedef void fork_handler(void);
__attribute__((weak)) int register_atfork(fork_handler *prepare, fork_handler *parent,
                                          fork_handler *child, void *library) __asm__("__register_atfork");
__attribute__((weak)) int pthread_atfork(fork_handler *prepare, fork_handler *parent,
                                         fork_handler *child);

static int parent;
/* The kernel gives a forked child zeros here, which spares each hook a system call. */
static volatile int *wiped_in_child;
static int32_t forking, holding;
static __thread int32_t depth;

/* The other side may be waiting for a lock of this thread's, so the wait has an end. */
static int is_patient(int64_t start_ns) {
  pause_ns(MILLISECOND / 20);
  return now_ns() - start_ns < SECOND;
}

static void before_fork(void) {
  if (!is_forked_child()) {
    ADD(forking, 1);
    depth++;
    for (int64_t start = now_ns(); LOAD(holding) && is_patient(start);) {
    }
  }
}

static void after_fork(void) {
  if (!is_forked_child()) {
    depth--;
    ADD(forking, -1);
  }
}

void fork_hold_off(void) {
  if (depth++) {
    return;
  }
  int patient = 1;
  for (int64_t start = now_ns(); ADD(holding, 1) && patient && LOAD(forking);) {
    ADD(holding, -1);
    patient = is_patient(start);
  }
}

void fork_allow(void) {
  if (!--depth) {
    ADD(holding, -1);
  }
}

void fork_note_parent(void) {
  enum { READ_AND_WRITE = 3, PRIVATE_AND_ANONYMOUS = 0x22, WIPE_ON_FORK = 18 };
  int *page = mmap(0, 1, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);
  parent = getpid();
  /* Linux has had it since 4.14. */
  if (page != (void *)-1 && !madvise(page, 1, WIPE_ON_FORK)) {
    *page = 1;
    wiped_in_child = page;
  }
  if (register_atfork) {
    register_atfork(before_fork, after_fork, 0, 0);
  } else if (pthread_atfork) {
    pthread_atfork(before_fork, after_fork, 0);
  }
}

int is_any_child(void) { return getpid() != parent; }

int is_forked_child(void) { return wiped_in_child ? !*wiped_in_child : is_any_child(); }

#endif
