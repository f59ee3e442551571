// To be preloaded. It wraps dlsym, or with -DLOOKS_UP finds the functions that it wraps by dlsym, at each call.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

#ifdef LOOKS_UP

static void *in_libc(const char *name) { return dlsym(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), name); }

int mprotect(void *page, size_t bytes, int protection) {
  return ((typeof(&mprotect))dlsym(RTLD_NEXT, "mprotect"))(page, bytes, protection);
}

int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
  return ((typeof(&dl_iterate_phdr))in_libc("dl_iterate_phdr"))(visit, data);
}

#else

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static typeof(&dlsym) real;

void *dlsym(void *library, const char *name) {
  typeof(&dlsym) found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  pthread_mutex_lock(&lock);
  real = found;
  pthread_mutex_unlock(&lock);
  // A tail call, so that RTLD_NEXT is the caller's.
  return real(library, name);
}

#endif
