// Modules, in which every name resolves, and the launch of their functions.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static const uint64_t LONGEST_SPIN_NS = 86400ull * 1000000000;

struct CUfunc_st {
  struct pooled pooled;
  CUmodule module;
  struct account *account;
  uint64_t ns;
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
    function->ns = spec.ns;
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
  static const int attributes[CU_FUNC_ATTRIBUTE_MAX] = {
      [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
      [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = KERNEL_STATIC_SHARED_BYTES,
      [CU_FUNC_ATTRIBUTE_NUM_REGS] = KERNEL_REGISTERS,
      [CU_FUNC_ATTRIBUTE_PTX_VERSION] = BOARD_MAJOR * 10 + BOARD_MINOR,
      [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = BOARD_MAJOR * 10 + BOARD_MINOR,
  };
  ENTER(cuFuncGetAttribute);
  CHECK(check_function(function));
  REQUIRE(attribute < CU_FUNC_ATTRIBUTE_MAX, CUDA_ERROR_INVALID_VALUE);
  *value = attributes[attribute];
  return driver_leave(CUDA_SUCCESS);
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
  work->ns = function->ns;
  if (function->spins) {
    const void *parameter = first_parameter(parameters, extra);
    if (!parameter) return CUDA_ERROR_INVALID_VALUE;
    memcpy(&work->ns, parameter, sizeof work->ns);
    if (work->ns > LONGEST_SPIN_NS) return CUDA_ERROR_INVALID_VALUE;
  }
  bool throttled = machine_now() - machine_boot_time() >= scenario.nvml.throttle_ns;
  if (throttled && scenario.throttled_slowdown > 0) work->ns = (uint64_t)((double)work->ns * scenario.throttled_slowdown);
  return stream_submit(stream, work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **parameters,
                        void **extra) {
  ENTER(cuLaunchKernel);
  struct work work = {WORK_KERNEL, .kernel = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes}};
  return driver_leave(launch(function, &work, stream, parameters, extra));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void **parameters) {
  ENTER(cuLaunchCooperativeKernel);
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
