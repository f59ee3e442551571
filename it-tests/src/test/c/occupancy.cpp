// Prints seeded random kernels on every architecture, with what NVIDIA's calculator says of each.
#include <cuda/__device/arch_traits.h>
#include <cuda_occupancy.h>

#include <cstdio>
#include <random>
#include <vector>

// libcu++ names it on a path that is never taken here.
extern "C" const char *cudaGetErrorString(cudaError_t) { return ""; }

static cudaOccDeviceProp device(int capability, int threads, int registers, size_t shared_bytes,
                                size_t reserved_bytes) {
  cudaOccDeviceProp limits;
  limits.computeMajor = capability / 10;
  limits.computeMinor = capability % 10;
  limits.maxThreadsPerBlock = 1024;
  limits.maxThreadsPerMultiprocessor = threads;
  limits.regsPerBlock = 64 << 10;
  limits.regsPerMultiprocessor = registers;
  limits.warpSize = 32;
  limits.sharedMemPerBlock = 48 << 10;
  limits.sharedMemPerMultiprocessor = shared_bytes;
  limits.numSms = 1;
  limits.sharedMemPerBlockOptin = capability < 70 ? 48 << 10 : shared_bytes - reserved_bytes;
  limits.reservedSharedMemPerBlock = reserved_bytes;
  return limits;
}

// libcu++ has the limits of all but the first, which are as in the CUDA Programming Guide.
static std::vector<cudaOccDeviceProp> devices() {
  std::vector<cudaOccDeviceProp> all = {
      device(30, 2048, 64 << 10, 48 << 10, 0), device(32, 2048, 64 << 10, 48 << 10, 0),
      device(35, 2048, 64 << 10, 48 << 10, 0), device(37, 2048, 128 << 10, 112 << 10, 0),
      device(50, 2048, 64 << 10, 64 << 10, 0), device(52, 2048, 64 << 10, 96 << 10, 0),
      device(53, 2048, 64 << 10, 64 << 10, 0), device(72, 2048, 64 << 10, 96 << 10, 0)};
  for (int capability : {60, 61, 62, 70, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121}) {
    // CUDA 13 renamed 10.1.
    auto traits = cuda::arch_traits_for(cuda::compute_capability(capability == 101 ? 110 : capability));
    all.push_back(device(capability, traits.max_threads_per_multiprocessor,
                         traits.max_registers_per_multiprocessor,
                         traits.max_shared_memory_per_multiprocessor,
                         traits.reserved_shared_memory_per_block));
  }
  return all;
}

static cudaOccResult calculate(const cudaOccDeviceProp &on, int threads, int registers,
                               size_t shared_bytes, int carveout) {
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = registers;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = shared_bytes;
  kernel.numBlockBarriers = 1;
  cudaOccDeviceState state;
  state.carveoutConfig = carveout;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &on, &kernel, &state, threads, shared_bytes)) {
    result.activeBlocksPerMultiprocessor = 0;
  }
  return result;
}

// What a driver sets up for a preference, and CUPTI then reports; 0 without one.
static size_t capacity_for(const cudaOccDeviceProp &on, int carveout, size_t block_bytes) {
  size_t bytes = std::max(block_bytes, on.sharedMemPerMultiprocessor * carveout / 100);
  return carveout < 0 || cudaOccAlignUpShmemSizeVoltaPlus(&bytes, &on) ? 0 : bytes;
}

static void print_random_kernel(const cudaOccDeviceProp &on, std::mt19937 &random) {
  int threads = static_cast<int>(random() % 2 ? 1 + random() % 1024 : 32 << random() % 6);
  int registers = static_cast<int>(1 + random() % (random() % 2 ? 255 : 64));
  size_t shared_bytes = random() % 3 ? random() % (on.sharedMemPerBlockOptin >> random() % 6) : 0;
  int carveout = on.computeMajor >= 7 && random() % 4 == 0 ? static_cast<int>(1 + random() % 100) : -1;
  cudaOccResult result = calculate(on, threads, registers, shared_bytes, carveout);
  int blocks = result.activeBlocksPerMultiprocessor;
  if (blocks == 0) {
    return;
  }
  int warps = blocks * ((threads + 31) / 32);
  unsigned factors = result.limitingFactors;
  const char *limiter = warps * 32 == on.maxThreadsPerMultiprocessor ? "null"
                        : factors & OCC_LIMIT_WARPS                  ? "block-size"
                        : factors & OCC_LIMIT_BLOCKS                 ? "blocks"
                        : factors & OCC_LIMIT_REGISTERS              ? "registers"
                                                                     : "shared-memory";
  // The most registers with which they would let one more block in.
  int lifting = registers;
  while (lifting > 1 && calculate(on, threads, lifting, 0, -1).blockLimitRegs <= blocks) {
    lifting--;
  }
  std::printf("sm_%d%d %d %d %zu %zu: %d %.6f %s %d\n", on.computeMajor, on.computeMinor, threads,
              registers, shared_bytes, capacity_for(on, carveout, result.allocatedSharedMemPerBlock),
              blocks, warps * 32.0 / on.maxThreadsPerMultiprocessor, limiter, lifting);
}

int main() {
  std::mt19937 random(23);
  for (const cudaOccDeviceProp &on : devices()) {
    for (int i = 0; i < 2000; i++) {
      print_random_kernel(on, random);
    }
  }
}
