/*
 * CUPTI's buffer callbacks. They cannot be Java: CUPTI calls them inside a CUDA call, where JCuda
 * has pinned Java arrays, and an upcall that triggers a collection there deadlocks the JVM.
 *
 * It takes no lock.
 */
#include "library.h"

/*
 * Follows each buffer, for CuptiBuffers.java to read. A client that takes CUPTI over is given our
 * open buffers, and can free them as it would its own.
 */
struct trailer {
  struct trailer *next;
  uint64_t sequence;
  uint64_t used;
  uint8_t *buffer;
  int surplus;
};

/*
 * Past half of this that Java has not read, launches slow down. Buffers are emptied and their
 * operations counted only if it still grows, so a backlog that comes back at once is kept.
 */
static uint64_t max_waiting_bytes;

/* What the threads that were launching already may add. */
enum { SLACK_BYTES = 2 << 20 };

static void *(*allocate)(size_t);
static void (*deallocate)(void *);
static int (*next_record)(uint8_t *, size_t, void **);
static size_t buffer_bytes;

static struct trailer *waiting;
static uint64_t waiting_bytes;
static int crowded;
static uint64_t requested;
static uint64_t lost_operations;

EXPORT void gpuagent_init(void *malloc_function, void *free_function, void *next_record_function,
                          size_t bytes) {
  allocate = malloc_function;
  deallocate = free_function;
  next_record = next_record_function;
  buffer_bytes = bytes;
}

EXPORT void gpuagent_limit(uint64_t bytes) {
  __atomic_store_n(&max_waiting_bytes, bytes, __ATOMIC_RELAXED);
}

EXPORT int gpuagent_is_crowded(void) { return __atomic_load_n(&crowded, __ATOMIC_RELAXED); }

/* For Java to read on each launch, with no call. */
EXPORT const int *gpuagent_crowded_flag(void) { return &crowded; }

static void add_waiting(int64_t bytes) {
  uint64_t now = __atomic_add_fetch(&waiting_bytes, bytes, __ATOMIC_RELAXED);
  uint64_t half = __atomic_load_n(&max_waiting_bytes, __ATOMIC_RELAXED) / 2;
  __atomic_store_n(&crowded, now > half, __ATOMIC_RELAXED);
}

static int is_full(void) {
  return __atomic_load_n(&waiting_bytes, __ATOMIC_RELAXED) >=
         __atomic_load_n(&max_waiting_bytes, __ATOMIC_RELAXED) + SLACK_BYTES;
}

/* Always supplies a buffer if there is memory: refusing one can crash CUPTI before 12.9. */
EXPORT void gpuagent_request(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = allocate(buffer_bytes + sizeof(struct trailer));
  if (*buffer) {
    struct trailer *trailer = (struct trailer *)(*buffer + buffer_bytes);
    trailer->sequence = __atomic_fetch_add(&requested, 1, __ATOMIC_SEQ_CST);
    trailer->buffer = *buffer;
    trailer->surplus = is_full();
  }
  *size = *buffer ? buffer_bytes : 0;
  *max_records = 0;
}

static void count_as_lost(uint8_t *buffer, size_t used) {
  enum { MEMCPY = 1, MEMSET = 2, CONCURRENT_KERNEL = 10, MEMCPY2 = 22 };
  for (void *record = 0; next_record(buffer, used, &record) == 0;) {
    uint32_t kind = *(uint32_t *)record;
    if (kind == MEMCPY || kind == MEMSET || kind == CONCURRENT_KERNEL || kind == MEMCPY2) {
      __atomic_fetch_add(&lost_operations, 1, __ATOMIC_RELAXED);
    }
  }
}

EXPORT void gpuagent_complete(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                              size_t used) {
  (void)context, (void)stream;
  struct trailer *trailer = buffer && size == buffer_bytes ? (struct trailer *)(buffer + size) : 0;
  /* Another client's buffer is not ours to read or free. */
  if (!trailer || trailer->buffer != buffer) {
    return;
  }
  if (trailer->surplus && is_full()) {
    count_as_lost(buffer, used);
    deallocate(trailer->buffer);
    return;
  }
  add_waiting((int64_t)buffer_bytes);
  trailer->used = used;
  trailer->next = __atomic_load_n(&waiting, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&waiting, &trailer->next, trailer, 1, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
}

/* All completed buffers, oldest first. Each must be released. */
EXPORT struct trailer *gpuagent_take(void) {
  struct trailer *oldest = 0;
  for (struct trailer *newest = __atomic_exchange_n(&waiting, 0, __ATOMIC_ACQUIRE); newest;) {
    struct trailer *older = newest->next;
    newest->next = oldest;
    oldest = newest;
    newest = older;
  }
  return oldest;
}

EXPORT void gpuagent_release(struct trailer *trailer) {
  add_waiting(-(int64_t)buffer_bytes);
  deallocate(trailer->buffer);
}

EXPORT uint64_t gpuagent_requested(void) { return __atomic_load_n(&requested, __ATOMIC_SEQ_CST); }

EXPORT uint64_t gpuagent_take_lost(void) {
  return __atomic_exchange_n(&lost_operations, 0, __ATOMIC_RELAXED);
}
