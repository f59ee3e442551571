// probe LIBCUPTI PTX: asks the real libraries what the agent assumes of them, with no JVM between.
#include <cuda.h>
#include <cupti.h>
#include <dlfcn.h>
#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define TEXT(name) #name
#define SYMBOL(name) TEXT(name)
#define TRY(name, ...) ((typeof(&name))dlsym(RTLD_DEFAULT, SYMBOL(name)))(__VA_ARGS__)
#define CALL(name, ...) check(TRY(name, __VA_ARGS__), #name)

static CUfunction spin, compute;
static CUdeviceptr data;
static nvmlDevice_t board;
static _Atomic int requests[2], completions[2], exiting;

static void check(int status, const char *name) {
  if (status) {
    fprintf(stderr, "%s failed with %d\n", name, status);
    exit(1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static double joules(void) {
  unsigned long long millijoules;
  CALL(nvmlDeviceGetTotalEnergyConsumption, board, &millijoules);
  return millijoules / 1e3;
}

static void counter_ticks(int pause_ms) {
  double first = 0, last = 0, cost = 0, value = joules();
  int ticks = 0, reads = 0;
  for (double end = now() + 3; now() < end; reads++, usleep(1000 * pause_ms)) {
    double start = now(), read = joules();
    cost += now() - start;
    if (read != value) {
      value = read, last = start;
      first = ticks++ ? first : start;
    }
  }
  printf("polled every %d ms, the counter ticks every %.1f ms and a read takes %.2f ms\n", pause_ms,
         (last - first) * 1e3 / (ticks - 1), cost * 1e3 / reads);
}

static void burn_until(double end) {
  int rounds = 12000;
  while (now() < end) {
    CALL(cuLaunchKernel, compute, 4096, 1, 1, 256, 1, 1, 0, 0, (void *[]){&data, &rounds}, 0);
    CALL(cuCtxSynchronize);
  }
}

static double next_tick(void) {
  for (double value = joules(); joules() == value;) {
  }
  return now();
}

// A counter that saw only part of each tick would give very different means at different phases.
static void square_wave(void) {
  printf("mean watts under 50 ms of work in each 100, by its phase:");
  for (int phase_ms = 0; phase_ms < 100; phase_ms += 25) {
    double start = next_tick(), before = joules();
    for (int period = 0; period < 15; period++) {
      double on = start + period * 0.1 + phase_ms / 1e3;
      while (now() < on) {
        usleep(500);
      }
      burn_until(on + 0.05);
    }
    double end = next_tick();
    printf(" %.0f", (joules() - before) / (end - start));
  }
  puts("");
}

static void sample_ring(void) {
  nvmlSample_t samples[1024];
  unsigned count = 1024;
  nvmlValueType_t type;
  if (TRY(nvmlDeviceGetSamples, board, NVML_TOTAL_POWER_SAMPLES, 0, &type, &count, samples) || count < 2) {
    puts("GetSamples gives no power samples");
    return;
  }
  printf("GetSamples holds %u samples, %.1f ms apart\n", count,
         (samples[count - 1].timeStamp - samples[0].timeStamp) / 1e3 / (count - 1));
}

static void note(_Atomic int *counts) {
  counts[gettid() == getpid()]++;
  if (exiting) {
    dprintf(1, "a callback ran after main had returned\n");
  }
}

static void CUPTIAPI request(uint8_t **buffer, size_t *size, size_t *records) {
  note(requests);
  *buffer = malloc(*size = 64 << 10), *records = 0;
}

static void CUPTIAPI complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
  note(completions);
  free(buffer);
}

static void launch(int count, long long nanoseconds) {
  while (count--) {
    CALL(cuLaunchKernel, spin, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){&nanoseconds}, 0);
  }
}

static void callbacks(void) {
  CALL(cuptiActivityRegisterCallbacks, request, complete);
  CALL(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  CALL(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_DRIVER);
  launch(5000, 1000);
  CALL(cuCtxSynchronize);
  CALL(cuptiActivityFlushAll, 0);
  usleep(100000);
  printf("buffers requested: %d on the launching thread, %d on others\n", requests[1], requests[0]);
  printf("buffers completed: %d on the launching and flushing thread, %d on others\n", completions[1], completions[0]);
  launch(10, 1000000);
  puts("exiting with records outstanding; any late callback is listed below");
}

int main(int count, char **arguments) {
  const char *libraries[] = {"libcuda.so.1", "libnvidia-ml.so.1", arguments[1]};
  for (int i = 0; i < 3; i++) {
    check(!dlopen(libraries[i], RTLD_LAZY | RTLD_GLOBAL), libraries[i]);
  }
  CUcontext context;
  CUmodule module;
  char address[32];
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
  CALL(cuModuleLoad, &module, arguments[2]);
  CALL(cuModuleGetFunction, &spin, module, "spin");
  CALL(cuModuleGetFunction, &compute, module, "compute_bound");
  CALL(cuMemAlloc, &data, 4 << 20);
  CALL(cuDeviceGetPCIBusId, address, sizeof address, 0);
  CALL(nvmlInit);
  CALL(nvmlDeviceGetHandleByPciBusId, address, &board);

  counter_ticks(1);
  counter_ticks(30);
  square_wave();
  sample_ring();
  callbacks();
  fflush(stdout);
  exiting = 1;
}
