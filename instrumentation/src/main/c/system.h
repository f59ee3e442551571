/* The part of the C library that the agent uses. glibc and musl have it alike. */
#ifndef GPUAGENT_SYSTEM_H
#define GPUAGENT_SYSTEM_H

#include "library.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
#define SWAP(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)
#define REPLACE(variable, expected, value)                                                         \
  __sync_bool_compare_and_swap(&(variable), expected, value)
#define ADD(variable, value) __atomic_add_fetch(&(variable), value, __ATOMIC_SEQ_CST)

#ifdef __x86_64__
enum { SYS_GETTID = 186, SYS_FUTEX = 202, SYS_MPROTECT = 10, SYS_SIGPROCMASK = 14 };
enum { GLOB_DAT = 6, JUMP_SLOT = 7 };
#else
enum { SYS_GETTID = 178, SYS_FUTEX = 98, SYS_MPROTECT = 226, SYS_SIGPROCMASK = 135 };
enum { GLOB_DAT = 1025, JUMP_SLOT = 1026 };
#endif

enum { MONOTONIC = 1, RTLD_LAZY = 1, RTLD_NOLOAD = 4, MILLISECOND = 1000000, SECOND = 1000000000 };

/* All zeros are an unlocked one. */
struct mutex {
  uint64_t opaque[8];
};

struct time {
  int64_t seconds, nanoseconds;
};

/* Dl_info. */
struct place {
  const char *file;
  void *base, *symbol_name, *symbol;
};

/* dl_phdr_info: a loaded library. */
struct object {
  word base;
  const char *file;
  const struct segment {
    uint32_t type, flags;
    uint64_t offset, address, physical, file_bytes, bytes, alignment;
  } *segments;
  uint16_t segment_count;
  uint64_t loads, unloads;
};

void *malloc(size_t bytes);
void *calloc(size_t count, size_t bytes);
void free(void *memory);
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *memory, int value, size_t bytes);
int memcmp(const void *one, const void *other, size_t bytes);
void *memmem(const void *text, size_t bytes, const void *part, size_t part_bytes);
size_t strlen(const char *text);
size_t strnlen(const char *text, size_t most);
size_t strcspn(const char *text, const char *ends);
int strcmp(const char *one, const char *other);
int strncmp(const char *one, const char *other, size_t most);
char *strrchr(const char *text, int character);
char *strdup(const char *text);
char *getenv(const char *name);
int clock_gettime(int clock, struct time *time);
int nanosleep(const struct time *duration, struct time *left);
int getpagesize(void);
int open(const char *path, int flags, ...);
long read(int file, void *bytes, size_t count);
long pread(int file, void *bytes, size_t count, long offset);
int close(int file);
int snprintf(char *text, size_t room, const char *format, ...);
unsigned long strtoul(const char *text, char **end, int base);
long write(int file, const void *bytes, size_t count);
void *mmap(void *at, size_t bytes, int protection, int flags, int file, long offset);
int madvise(void *page, size_t bytes, int advice);
int getpid(void);
int prctl(int option, ...);
int pthread_create(word *thread, const void *attributes, void *(*run)(void *), void *argument);
int pthread_detach(word thread);
word pthread_self(void);
int pthread_key_create(uint32_t *key, void (*destroy)(void *));
int pthread_setspecific(uint32_t key, const void *value);
int pthread_mutex_lock(struct mutex *mutex);
int pthread_mutex_unlock(struct mutex *mutex);
void *dlopen(const char *file, int flags);
int dlclose(void *library);
void *dlsym(void *library, const char *name);
int dlinfo(void *library, int question, void *answer);
int dladdr(const void *address, struct place *place);
word getauxval(word name);
/* musl has none. */
__attribute__((weak)) int backtrace(void **addresses, int most);
int dl_iterate_phdr(int (*visit)(const struct object *, size_t, void *), void *data);

/* Gives a negative errno on failure. Other tools wrap libc's functions, and may run anything there. */
static inline long system_call(long number, word a, word b, word c, word d, word e, word f) {
#ifdef __x86_64__
  register word fourth __asm__("r10") = d;
  register word fifth __asm__("r8") = e;
  register word sixth __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
#else
  register long call __asm__("x8") = number;
  register word first __asm__("x0") = a;
  register word second __asm__("x1") = b;
  register word third __asm__("x2") = c;
  register word fourth __asm__("x3") = d;
  register word fifth __asm__("x4") = e;
  register word sixth __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(first)
                   : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "memory");
  return (long)first;
#endif
}

/* In fork.c. A child has the parent's locks as they were, and none of its threads. */
void fork_note_parent(void);
int is_forked_child(void);
/* Slower, and also true after vfork, whose child shares the parent's memory. */
int is_any_child(void);
/* No thread forks between these two. They nest. */
void fork_hold_off(void);
void fork_allow(void);

/* System.nanoTime's clock. */
static inline int64_t now_ns(void) {
  struct time time;
  clock_gettime(MONOTONIC, &time);
  return time.seconds * SECOND + time.nanoseconds;
}

static inline void pause_ns(int64_t nanoseconds) { nanosleep(&(struct time){0, nanoseconds}, 0); }

enum { FUTEX_WAIT = 128, FUTEX_WAKE = 129, EFAULT = 14, O_CLOEXEC = 02000000 };

static inline void sleep_while(int32_t *variable, int32_t value, int64_t most_ns) {
  struct time most = {most_ns / SECOND, most_ns % SECOND};
  system_call(SYS_FUTEX, (word)variable, FUTEX_WAIT, (word)value, (word)&most, 0, 0);
}

/* Has the kernel read there, in a way that no sandbox forbids. */
static inline int is_readable(word address) {
  struct time no_time = {0, 0};
  word aligned = address & -(word)sizeof(word);
  return system_call(SYS_FUTEX, aligned, FUTEX_WAIT, ~0U, (word)&no_time, 0, 0) != -EFAULT;
}

static inline void wake_all(int32_t *variable) {
  system_call(SYS_FUTEX, (word)variable, FUTEX_WAKE, __INT32_MAX__, 0, 0, 0);
}

#endif
