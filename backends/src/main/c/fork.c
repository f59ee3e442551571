/* Tells a forked child from the JVM's own process, however it was forked. */
#ifdef __linux__

#include "system.h"

static int parent;
/* The kernel gives a child zeros here, which spares each hook a system call. */
static volatile int *wiped_in_child;

void fork_note_parent(void) {
  enum { READ_AND_WRITE = 3, PRIVATE_AND_ANONYMOUS = 0x22, WIPE_ON_FORK = 18 };
  int *page = mmap(0, 1, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);
  parent = getpid();
  /* Linux has had it since 4.14. */
  if (page != (void *)-1 && !madvise(page, 1, WIPE_ON_FORK)) {
    *page = 1;
    wiped_in_child = page;
  }
}

int is_forked_child(void) { return wiped_in_child ? !*wiped_in_child : getpid() != parent; }

#endif
