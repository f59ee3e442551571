/* Tells what a launch may do to the buffers that are uploaded again and again. */
#include "cl_arguments.h"

#include "cl_source.h"
#include "system.h"
#include "uploads.h"

/* A kernel that loses its place to another has unknown arguments until they are set again. */
enum { KERNELS = 512, WAYS = 4, ARGUMENTS = 30 };

enum { KERNEL_NAME = 0x1190, KERNEL_ARGUMENTS = 0x1191, KERNEL_PROGRAM = 0x1194, PROGRAM_SOURCE = 0x1164 };
enum { MEMORY_FLAGS = 0x1101, READ_ONLY = 4 };

static struct kernel {
  word handle;
  /* A bit for each argument that was seen to be set, and once it is asked, for each that it has. */
  uint32_t set, all;
  uint32_t is_released, is_read, read_only, writable;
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
  if (!kernel) {
    kernel = ways_of(handle) + ADD(next_way, 1) % WAYS;
    for (struct kernel *way = ways_of(handle); way < ways_of(handle) + WAYS; way++) {
      kernel = LOAD(way->handle) && !LOAD(way->is_released) ? kernel : way;
    }
    for (int i = 0; i < ARGUMENTS; i++) {
      __atomic_store_n(&kernel->values[i], 0, __ATOMIC_RELAXED);
    }
    STORE(kernel->set, 0);
    STORE(kernel->all, 0);
    STORE(kernel->is_read, 0);
    STORE(kernel->handle, handle);
  }
  if (index >= ARGUMENTS) {
    return 1;
  }
  /* Only one thread at a time may set a kernel's arguments. */
  __atomic_store_n(&kernel->is_released, 0, __ATOMIC_RELAXED);
  __atomic_store_n(&kernel->set, LOAD(kernel->set) | 1U << index, __ATOMIC_RELAXED);
  int is_new = __atomic_load_n(&kernel->values[index], __ATOMIC_RELAXED) != value;
  __atomic_store_n(&kernel->values[index], value, __ATOMIC_RELAXED);
  return is_new;
}

/* A binary has no source. False if another thread is reading one. */
static int read_source(struct kernel *kernel, word handle, struct queries ask) {
  static char source[1U << 20U];
  static char name[256];
  static int is_taken;
  if (SWAP(is_taken, 1)) {
    return 0;
  }
  word program = 0;
  size_t name_bytes = 0;
  size_t bytes = 0;
  struct parameters found = {0, 0};
  if (!ask.kernel(handle, KERNEL_NAME, 0, 0, &name_bytes) && name_bytes < sizeof name &&
      !ask.kernel(handle, KERNEL_NAME, sizeof name, name, 0) &&
      !ask.kernel(handle, KERNEL_PROGRAM, sizeof program, &program, 0) &&
      !ask.program(program, PROGRAM_SOURCE, 0, 0, &bytes) && bytes > 1 && bytes < sizeof source &&
      !ask.program(program, PROGRAM_SOURCE, bytes, source, 0)) {
    source[bytes] = name[name_bytes] = 0;
    found = cl_parameters_of(name, LOAD(kernel->all), source);
  }
  STORE(kernel->read_only, found.read_only);
  STORE(kernel->writable, found.writable);
  STORE(kernel->is_read, 1);
  STORE(is_taken, 0);
  return 1;
}

/* Only for a pointer is it sure that the value is a buffer, and no number that looks like one. */
static enum use use_of(struct kernel *kernel, word handle, uint32_t index, word buffer,
                       struct queries ask) {
  if (!LOAD(kernel->is_read) && !read_source(kernel, handle, ask)) {
    return MAYBE_WRITTEN;
  }
  if (!((LOAD(kernel->writable) >> index) & 1U)) {
    return (LOAD(kernel->read_only) >> index) & 1U ? ONLY_READ : MAYBE_WRITTEN;
  }
  if (!((LOAD(kernel->set) >> index) & 1U)) {
    /* A guess may be a buffer that is gone. */
    return WRITTEN;
  }
  uint64_t flags = 0;
  return !ask.memory(buffer, MEMORY_FLAGS, sizeof flags, &flags, 0) && (flags & READ_ONLY) ? ONLY_READ : WRITTEN;
}

/* With more than fit, some bits are never set. */
static uint32_t arguments_of(word handle, struct queries ask) {
  uint32_t count = 0;
  int is_told = !ask.kernel(handle, KERNEL_ARGUMENTS, sizeof count, &count, 0);
  return is_told && count <= ARGUMENTS ? (1U << count) - 1 : ~0U;
}

void cl_note_launch(word handle, struct queries ask) {
  if (!uploads_watch(0)) {
    return;
  }
  struct kernel *kernel = find(handle);
  uint32_t all = kernel && LOAD(kernel->all) ? LOAD(kernel->all) : arguments_of(handle, ask);
  if (all & ~(kernel ? LOAD(kernel->set) : 0)) {
    uploads_note_unseen_use();
  }
  if (!kernel) {
    return;
  }
  STORE(kernel->all, all);
  for (uint32_t i = 0; i < ARGUMENTS && (all >> i) & 1U; i++) {
    word buffer = LOAD(kernel->values[i]);
    if (buffer && uploads_watch(buffer)) {
      uploads_note_use((struct extent){buffer, 0, ~(word)0}, use_of(kernel, handle, i, buffer, ask));
    }
  }
}

/* Its values stay as guesses: this may not be the last release, or a clone may get the handle. */
void cl_note_release(word handle) {
  struct kernel *kernel = find(handle);
  if (kernel) {
    STORE(kernel->set, 0);
    STORE(kernel->all, 0);
    STORE(kernel->is_read, 0);
    STORE(kernel->is_released, 1);
  }
}

#define NATIVE(name, ...) JNI_METHOD(backends_opencl_Kernels_##name, ##__VA_ARGS__)

EXPORT uint8_t NATIVE(set, word kernel, uint32_t index, word value) {
  return cl_note_argument(kernel, index, value);
}

EXPORT void NATIVE(launch, word kernel, query of_kernel, query of_program, query of_memory) {
  cl_note_launch(kernel, (struct queries){of_kernel, of_program, of_memory});
}

EXPORT void NATIVE(release, word kernel) { cl_note_release(kernel); }

EXPORT void NATIVE(forgetAll) {
  for (int i = 0; i < KERNELS; i++) {
    STORE(kernels[i].handle, 0);
  }
}
