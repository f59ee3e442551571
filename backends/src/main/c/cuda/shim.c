/*
 * CUPTI's buffer callbacks. They cannot be Java: CUPTI calls them inside a CUDA call, where JCuda
 * has pinned Java arrays, and an upcall that triggers a collection there deadlocks the JVM.
 *
 * It takes no lock.
 */
#include "library.h"

/* The kinds of CUPTI's records, as in Layout.java. */
enum { MEMCPY = 1, MEMSET = 2, CONCURRENT_KERNEL = 10, MEMCPY2 = 22 };

#define NATIVE(name, ...) JNI_METHOD(backends_cuda_CuptiBuffers_##name, ##__VA_ARGS__)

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
static int (*push_id)(int kind, uint64_t id);
static int (*pop_id)(int kind, uint64_t *last);
static size_t buffer_bytes;

static struct trailer *waiting;
static uint64_t waiting_bytes;
static int crowded;
static uint64_t requested;
static uint64_t lost_operations;

EXPORT void NATIVE(init, void *malloc_function, void *free_function, void *next_record_function,
                   void *push_function, void *pop_function, size_t bytes) {
  push_id = push_function;
  pop_id = pop_function;
  allocate = malloc_function;
  deallocate = free_function;
  next_record = next_record_function;
  buffer_bytes = bytes;
}

EXPORT void NATIVE(limit, uint64_t bytes) {
  __atomic_store_n(&max_waiting_bytes, bytes, __ATOMIC_RELAXED);
}

/* For Java to read on each launch, with no call. */
EXPORT const int *NATIVE(crowdedFlag) { return &crowded; }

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
EXPORT struct trailer *NATIVE(takeAll) {
  struct trailer *oldest = 0;
  for (struct trailer *newest = __atomic_exchange_n(&waiting, 0, __ATOMIC_ACQUIRE); newest;) {
    struct trailer *older = newest->next;
    newest->next = oldest;
    oldest = newest;
    newest = older;
  }
  return oldest;
}

/* An address may name another kernel once its module is unloaded, so only the text can tell. */
static uint64_t hash_of(const char *name) {
  uint64_t hash = 1;
  for (uint64_t part = 0; name && *name; part = 0) {
    for (int i = 0; i < 8 && *name; i++) {
      part = part << 8U | (uint8_t)*name++;
    }
    hash = stir(hash, part);
  }
  return stir(hash, 0);
}

/* Writes the entries of CuptiBuffer.java. Only CUPTI's own function knows every record's size. */
EXPORT int32_t NATIVE(list, struct trailer *trailer, uint64_t *entries) {
  enum { END_OF_BUFFER = 12, KERNEL_NAME = 104, PLACE_BITS = 13 };
  const char *latest_name = 0;
  uint64_t latest_hash = hash_of(0);
  int32_t count = 0;
  int result = END_OF_BUFFER;
  void *record = 0;
  while (trailer->used && (size_t)count < buffer_bytes / sizeof *entries &&
         (result = next_record(trailer->buffer, trailer->used, &record)) == 0) {
    uint64_t entry = (uint64_t)((uint8_t *)record - trailer->buffer) / sizeof *entries;
    if (*(uint32_t *)record == CONCURRENT_KERNEL) {
      const char *name = *(const char **)((uint8_t *)record + KERNEL_NAME);
      latest_hash = name == latest_name ? latest_hash : hash_of(name);
      latest_name = name;
      entry |= latest_hash << PLACE_BITS;
    }
    entries[count++] = entry;
  }
  return result == END_OF_BUFFER ? count : ~count;
}

/* The kind of id that is left for tools like this one. */
enum { CUSTOM_ID = 3 };

EXPORT void NATIVE(pushId, uint64_t id) { push_id(CUSTOM_ID, id); }

EXPORT void NATIVE(popId) { pop_id(CUSTOM_ID, 0); }

EXPORT void NATIVE(free, struct trailer *trailer) {
  add_waiting(-(int64_t)buffer_bytes);
  deallocate(trailer->buffer);
}

EXPORT uint64_t NATIVE(requestedSoFar) { return __atomic_load_n(&requested, __ATOMIC_SEQ_CST); }

EXPORT uint64_t NATIVE(takeLost) {
  return __atomic_exchange_n(&lost_operations, 0, __ATOMIC_RELAXED);
}
