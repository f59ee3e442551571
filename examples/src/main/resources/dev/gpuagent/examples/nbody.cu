// The source of nbody.ptx, which scripts/build-ptx makes, so that running needs no CUDA toolkit.
#define STEP 0.005f
#define SOFTENING 0.01f

extern "C" __global__ void accelerate(const float *stars, float *speeds, int count) {
  int own = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  float x = 0, y = 0, z = 0;
  for (int other = 0; other < 4 * count; other += 4) {
    float dx = stars[other] - stars[own];
    float dy = stars[other + 1] - stars[own + 1];
    float dz = stars[other + 2] - stars[own + 2];
    float nearness = __nvvm_rsqrt_approx_f(dx * dx + dy * dy + dz * dz + SOFTENING);
    float pull = stars[other + 3] * nearness * nearness * nearness;
    x += dx * pull, y += dy * pull, z += dz * pull;
  }
  speeds[own] += x * STEP, speeds[own + 1] += y * STEP, speeds[own + 2] += z * STEP;
}

extern "C" __global__ void move(float *stars, const float *speeds, int count) {
  int own = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int axis = 0; axis < 3; axis++) {
    stars[own + axis] += speeds[own + axis] * STEP;
  }
}
