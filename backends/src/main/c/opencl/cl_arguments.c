/* Tells what a launch may do to the buffers that are uploaded again and again. */
#include "cl_arguments.h"

#include "system.h"
#include "uploads.h"

/* A kernel that loses its place to another has unknown arguments until they are set again. */
enum { KERNELS = 512, WAYS = 4, ARGUMENTS = 30 };

enum { ADDRESS_SPACE = 0x1196, GLOBAL = 0x119B, CONSTANT = 0x119D, QUALIFIERS = 0x1199, CONST = 1 };
enum { MEMORY_FLAGS = 0x1101, READ_ONLY = 4 };

static struct kernel {
  word handle;
  /* Its program was built without -cl-kernel-arg-info. A driver may report each failed query. */
  word is_mute;
  word values[ARGUMENTS];
} kernels[KERNELS];
static uint32_t next_way;

static struct kernel *ways_of(word handle) { return &kernels[stir(0, handle) % (KERNELS / WAYS) * WAYS]; }

static struct kernel *find(word handle) {
  struct kernel *ways = ways_of(handle);
  for (int way = 0; way < WAYS; way++) {
    if (LOAD(ways[way].handle) == handle) {
      return &ways[way];
    }
  }
  return 0;
}

int cl_note_argument(word handle, uint32_t index, word value) {
  struct kernel *kernel = find(handle);
  if (!kernel && value) {
    kernel = ways_of(handle) + ADD(next_way, 1) % WAYS;
    for (struct kernel *way = ways_of(handle); way < ways_of(handle) + WAYS; way++) {
      kernel = LOAD(way->handle) ? kernel : way;
    }
    for (int i = 0; i < ARGUMENTS; i++) {
      __atomic_store_n(&kernel->values[i], 0, __ATOMIC_RELAXED);
    }
    STORE(kernel->is_mute, 0);
    STORE(kernel->handle, handle);
  }
  if (!kernel || index >= ARGUMENTS) {
    return 1;
  }
  int is_new = __atomic_load_n(&kernel->values[index], __ATOMIC_RELAXED) != value;
  __atomic_store_n(&kernel->values[index], value, __ATOMIC_RELAXED);
  return is_new;
}

/* The value may be a number that only looks like a buffer. */
static enum use use_of(struct kernel *kernel, word handle, uint32_t index, word buffer,
                       struct queries ask) {
  uint32_t space = 0;
  uint64_t qualifiers = 0;
  if (LOAD(kernel->is_mute) || ask.argument(handle, index, ADDRESS_SPACE, sizeof space, &space, 0) ||
      ask.argument(handle, index, QUALIFIERS, sizeof qualifiers, &qualifiers, 0)) {
    STORE(kernel->is_mute, 1);
    return MAYBE_WRITTEN;
  }
  if (space != GLOBAL) {
    return space == CONSTANT ? ONLY_READ : UNKNOWN_USE;
  }
  uint64_t flags = 0;
  int is_read_only = (qualifiers & CONST) ||
                     (!ask.memory(buffer, MEMORY_FLAGS, sizeof flags, &flags, 0) && (flags & READ_ONLY));
  return is_read_only ? ONLY_READ : WRITTEN;
}

void cl_note_launch(word handle, struct queries ask) {
  struct kernel *kernel = uploads_watch(0) ? find(handle) : 0;
  for (uint32_t i = 0; kernel && i < ARGUMENTS; i++) {
    word buffer = LOAD(kernel->values[i]);
    if (buffer && uploads_watch(buffer)) {
      uploads_note_use((struct extent){buffer, 0, ~(word)0}, use_of(kernel, handle, i, buffer, ask));
    }
  }
}

void cl_forget_arguments(word handle) {
  struct kernel *kernel = find(handle);
  if (kernel) {
    STORE(kernel->handle, 0);
  }
}

#define NATIVE(name, ...) JNI_METHOD(backends_opencl_Kernels_##name, ##__VA_ARGS__)

EXPORT uint8_t NATIVE(set, word kernel, uint32_t index, word value) {
  return cl_note_argument(kernel, index, value);
}

EXPORT void NATIVE(launch, word kernel, word ask_argument, word ask_memory) {
  cl_note_launch(kernel, (struct queries){(argument_query)ask_argument, (memory_query)ask_memory});
}

EXPORT void NATIVE(forget, word kernel) { cl_forget_arguments(kernel); }

EXPORT void NATIVE(forgetAll) {
  for (int i = 0; i < KERNELS; i++) {
    STORE(kernels[i].handle, 0);
  }
}
