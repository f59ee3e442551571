// Modules, in which every name resolves, and the launch of their functions.
#include <cuda_occupancy.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static const uint64_t LONGEST_SPIN_NS = 86400ull * 1000000000;

struct CUfunc_st {
  struct pooled pooled;
  CUmodule module;
  struct account *account;
  struct kernel_spec spec;
  bool spins;
  CUfunction next;
};

struct global {
  char *name;
  void *address;
  struct global *next;
};

struct CUmod_st {
  struct pooled pooled;
  struct owner owner;
  CUfunction functions;
  struct global *globals;
};

static struct pool modules = {.object_size = sizeof(struct CUmod_st)};
static struct pool functions = {.object_size = sizeof(struct CUfunc_st)};

static CUresult check_module(CUmodule module) {
  return pool_holds(&modules, module) && owner_alive(module->owner) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult check_function(CUfunction function) {
  return pool_holds(&functions, function) ? check_module(function->module) : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult load(CUmodule *module) {
  CUcontext context;
  TRY(context_current(&context));
  *module = pool_take(&modules);
  (*module)->owner = owner_of(context);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  ENTER_WITH(cuModuleLoad, module, path);
  return driver_leave(load(module));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER_WITH(cuModuleLoadData, module, image);
  return driver_leave(load(module));
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  ENTER_WITH(cuModuleLoadDataEx, module, image, count, options, values);
  return driver_leave(load(module));
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
  ENTER_WITH(cuModuleLoadFatBinary, module, image);
  return driver_leave(load(module));
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER(cuModuleUnload);
  CHECK(check_module(module));
  for (CUfunction function = module->functions; function; function = function->next) pool_give_back(function);
  for (struct global *global = module->globals, *next; global; global = next) {
    next = global->next;
    memory_release(memory_find(global->address), NULL);
    free(global->name);
    free(global);
  }
  pool_give_back(module);
  return driver_leave(CUDA_SUCCESS);
}

static CUfunction find_function(CUmodule module, const char *name) {
  CUfunction function = module->functions;
  while (function && strcmp(function->account->name, name) != 0) function = function->next;
  if (!function) {
    struct kernel_spec spec = scenario_kernel(name);
    function = pool_take(&functions);
    function->module = module;
    function->account = ledger_account(module->owner.context->board->index, "kernel", name, spec.watts);
    function->spec = spec;
    function->spins = strcmp(name, "spin") == 0;
    function->next = module->functions;
    module->functions = function;
  }
  return function;
}

CUresult cuModuleGetFunction(CUfunction *result, CUmodule module, const char *name) {
  ENTER(cuModuleGetFunction);
  CHECK(check_module(module));
  REQUIRE(name, CUDA_ERROR_INVALID_VALUE);
  *result = find_function(module, name);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  static const CUpti_ActivityMemoryKind kinds[] = {
      [GLOBAL_DEVICE] = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC,
      [GLOBAL_MANAGED] = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC,
      [GLOBAL_UNKNOWN] = CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN,
  };
  ENTER(cuModuleGetGlobal_v2);
  CHECK(check_module(module));
  REQUIRE(name, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(module->owner.context == context_top(), CUDA_ERROR_INVALID_CONTEXT);
  struct global_spec spec = scenario_global(name);
  struct global *global = module->globals;
  while (global && strcmp(global->name, name) != 0) global = global->next;
  if (!global) {
    void *memory;
    CHECK(memory_allocate(spec.bytes, kinds[spec.memory], NULL, &memory));
    global = malloc(sizeof *global);
    *global = (struct global){strdup(name), memory, module->globals};
    module->globals = global;
  }
  if (address) *address = (CUdeviceptr)global->address;
  if (bytes) *bytes = spec.bytes;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  ENTER(cuFuncGetName);
  CHECK(check_function(function));
  *name = function->account->name;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  ENTER(cuFuncGetAttribute);
  CHECK(check_function(function));
  REQUIRE(attribute < CU_FUNC_ATTRIBUTE_MAX, CUDA_ERROR_INVALID_VALUE);
  const int attributes[CU_FUNC_ATTRIBUTE_MAX] = {
      [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
      [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = function->spec.shared_bytes,
      [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = function->spec.local_bytes,
      [CU_FUNC_ATTRIBUTE_NUM_REGS] = function->spec.registers,
      [CU_FUNC_ATTRIBUTE_PTX_VERSION] = BOARD_MAJOR * 10 + BOARD_MINOR,
      [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = BOARD_MAJOR * 10 + BOARD_MINOR,
  };
  *value = attributes[attribute];
  return driver_leave(CUDA_SUCCESS);
}

// By NVIDIA's own calculator.
static int blocks_per_multiprocessor(CUfunction function, int threads, size_t dynamic_bytes) {
  cudaOccDeviceProp board = {BOARD_MAJOR, BOARD_MINOR, 1024,      2048, 65536, 65536, 32, 48 << 10,
                             228 << 10,   BOARD_MULTIPROCESSORS, 227 << 10, 1024};
  cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = 1024,
                                  .numRegs = function->spec.registers,
                                  .sharedSizeBytes = function->spec.shared_bytes,
                                  .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                  .maxDynamicSharedSizeBytes = dynamic_bytes};
  cudaOccDeviceState state = {CACHE_PREFER_NONE, SHAREDMEM_CARVEOUT_DEFAULT};
  cudaOccResult result;
  return cudaOccMaxActiveBlocksPerMultiprocessor(&result, &board, &kernel, &state, threads, dynamic_bytes)
             ? 0
             : result.activeBlocksPerMultiprocessor;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t dynamic_bytes) {
  ENTER(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  CHECK(check_function(function));
  *blocks = blocks_per_multiprocessor(function, threads, dynamic_bytes);
  return driver_leave(CUDA_SUCCESS);
}

// How often the grid fills the board, rounded up; 0 if not even one block fits.
static uint64_t waves_of(CUfunction function, const struct work *work) {
  const unsigned *grid = work->kernel.grid, *block = work->kernel.block;
  uint64_t at_once = (uint64_t)BOARD_MULTIPROCESSORS *
                     blocks_per_multiprocessor(function, block[0] * block[1] * block[2], work->kernel.shared_bytes);
  return at_once ? ((uint64_t)grid[0] * grid[1] * grid[2] + at_once - 1) / at_once : 0;
}

static const void *first_parameter(void **parameters, void **extra) {
  if (parameters) return parameters[0];
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) return extra[1];
  }
  return NULL;
}

static bool shape_is_valid(const unsigned *grid, const unsigned *block) {
  double threads = (double)block[0] * block[1] * block[2];
  return threads > 0 && threads <= 1024 && block[2] <= 64 && grid[0] && grid[1] && grid[2] && grid[0] <= INT32_MAX &&
         grid[1] <= 65535 && grid[2] <= 65535;
}

static CUresult launch(CUfunction function, struct work *work, CUstream stream, void **parameters, void **extra) {
  TRY(stream_resolve(&stream));
  TRY(check_function(function));
  if (function->module->owner.context != stream->owner.context) return CUDA_ERROR_INVALID_HANDLE;
  if (!shape_is_valid(work->kernel.grid, work->kernel.block)) return CUDA_ERROR_INVALID_VALUE;
  work->account = function->account;
  work->ns = function->spec.ns;
  work->kernel.registers = function->spec.registers;
  work->kernel.static_shared_bytes = function->spec.shared_bytes;
  if (function->spins) {
    const void *parameter = first_parameter(parameters, extra);
    if (!parameter) return CUDA_ERROR_INVALID_VALUE;
    memcpy(&work->ns, parameter, sizeof work->ns);
    if (work->ns > LONGEST_SPIN_NS) return CUDA_ERROR_INVALID_VALUE;
  }
  if (function->spec.per_wave) {
    uint64_t waves = waves_of(function, work);
    if (!waves) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    work->ns *= waves;
  }
  int clock_mhz = scenario.throttled_slowdown > 0 ? machine_throttled_mhz() : 0;
  if (clock_mhz) work->ns = (uint64_t)((double)work->ns * scenario.throttled_slowdown * THROTTLED_CLOCK_MHZ / clock_mhz);
  return stream_submit(stream, work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **parameters,
                        void **extra) {
  ENTER_WITH(cuLaunchKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
             parameters, extra);
  struct work work = {WORK_KERNEL, .kernel = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes}};
  return driver_leave(launch(function, &work, stream, parameters, extra));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void **parameters) {
  ENTER_WITH(cuLaunchCooperativeKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
             stream, parameters);
  struct work work = {WORK_KERNEL, .kernel = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes}};
  return driver_leave(launch(function, &work, stream, parameters, NULL));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) {
  ENTER_WITH(cuLaunchKernelEx, config, function, parameters, extra);
  REQUIRE(config, CUDA_ERROR_INVALID_VALUE);
  struct work work = {WORK_KERNEL, .kernel = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                              {config->blockDimX, config->blockDimY, config->blockDimZ},
                                              config->sharedMemBytes}};
  return driver_leave(launch(function, &work, config->hStream, parameters, extra));
}

CUresult standin_runtime_module(CUmodule *module) {
  ENTER(cuCtxGetCurrent);
  CUcontext context;
  CHECK(context_current(&context));
  if (!context->runtime_module) CHECK(load(&context->runtime_module));
  *module = context->runtime_module;
  return driver_leave(CUDA_SUCCESS);
}
