// The names of kernels and variables, by the handles that the host has for them.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cudart.h"

struct symbol {
  const void *handle;
  char *name;
  struct symbol *next;
};

struct binary {
  struct symbol *symbols;
};

static void *tree;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct symbol *)left)->handle, b = (uintptr_t)((const struct symbol *)right)->handle;
  return (a > b) - (a < b);
}

struct binary *registry_open(void) { return calloc(1, sizeof(struct binary)); }

void registry_close(struct binary *binary) {
  pthread_mutex_lock(&lock);
  for (struct symbol *symbol = binary->symbols, *next; symbol; symbol = next) {
    next = symbol->next;
    tdelete(symbol, &tree, compare);
    free(symbol->name);
    free(symbol);
  }
  pthread_mutex_unlock(&lock);
  free(binary);
}

static const void *add(struct binary *binary, const void *handle, const char *name) {
  struct symbol *symbol = malloc(sizeof *symbol);
  pthread_mutex_lock(&lock);
  handle = handle ? handle : symbol;
  *symbol = (struct symbol){handle, NULL, binary->symbols};
  // Each file that instantiates a template registers it, at the one address that the linker has kept.
  if (*(struct symbol **)tsearch(symbol, &tree, compare) == symbol) {
    symbol->name = strdup(name);
    binary->symbols = symbol;
  } else {
    free(symbol);
  }
  pthread_mutex_unlock(&lock);
  return handle;  // NOLINT(clang-analyzer-unix.Malloc): a symbol that is its own handle is never a duplicate
}

const void *registry_add_by_name(struct binary *binary, const char *name) { return add(binary, NULL, name); }

static const char *name_of(const void *handle) {
  pthread_mutex_lock(&lock);
  struct symbol **found = tfind(&(struct symbol){.handle = handle}, &tree, compare);
  const char *name = found ? (*found)->name : NULL;
  pthread_mutex_unlock(&lock);
  return name;
}

int registry_function(const void *handle, CUfunction *function) {
  const char *name = name_of(handle);
  if (!name) return cudaErrorInvalidDeviceFunction;
  CUmodule module;
  return (int)(standin_runtime_module(&module) ?: cuModuleGetFunction(function, module, name));
}

int registry_variable(const void *handle, CUdeviceptr *address) {
  const char *name = name_of(handle);
  if (!name) return cudaErrorInvalidSymbol;
  CUmodule module;
  return (int)(standin_runtime_module(&module) ?: cuModuleGetGlobal(address, NULL, module, name));
}

void **__cudaRegisterFatBinary(void *image) {
  (void)image;
  return (void **)registry_open();
}

void __cudaRegisterFatBinaryEnd(void **binary) { (void)binary; }

void __cudaUnregisterFatBinary(void **binary) { registry_close((struct binary *)binary); }

void __cudaRegisterFunction(void **binary, const char *on_host, const char *on_device, const char *name,
                            int thread_limit, uint3 *thread, uint3 *block, dim3 *block_size, dim3 *grid_size,
                            const int *warp_size) {
  (void)on_device, (void)thread_limit, (void)thread, (void)block, (void)block_size, (void)grid_size, (void)warp_size;
  add((struct binary *)binary, on_host, name);
}

void __cudaRegisterVar(void **binary, const char *on_host, const char *on_device, const char *name, int is_extern,
                       size_t bytes, int is_constant, int is_global) {
  (void)on_device, (void)is_extern, (void)bytes, (void)is_constant, (void)is_global;
  add((struct binary *)binary, on_host, name);
}
