// The source of kernels.ptx, which scripts/build-ptx makes.

static __device__ long long now() {
  long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

extern "C" __global__ void spin(long long nanoseconds) {
  for (long long start = now(); now() - start < nanoseconds;) {
  }
}

extern "C" __global__ void nothing() {}

// A C++ name, to be demangled.
template <int N> __global__ void scale(float *data) { data[threadIdx.x] *= N; }
template __global__ void scale<3>(float *);

extern "C" __global__ void compute_bound(float *data, int rounds) {
  float a = threadIdx.x * 0.37f, b = a + 1, c = a + 2, d = a + 3;
  for (int i = 0; i < rounds; i++) {
    a = a * -0.9991f + b, b = b * 0.9992f - c * 0.01f, c = c * -0.9993f + d, d = d * 0.9994f + 0.3f;
  }
  data[blockIdx.x * blockDim.x + threadIdx.x] = a + b + c + d;
}

// Copies the first half of the data, of this many floats, to the second.
extern "C" __global__ void memory_bound(float *data, int half) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < half; i += gridDim.x * blockDim.x) {
    data[half + i] = data[i] + i;
  }
}

// An array that is indexed at run time lies in local memory.
extern "C" __global__ void indexed(int *data) {
  int counts[128] = {};
  for (int i = 0; i < 1024; i++) counts[data[i] & 127] += i;
  data[1024 + threadIdx.x] = counts[data[threadIdx.x] & 127];
}
