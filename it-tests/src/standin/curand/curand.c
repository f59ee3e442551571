// The little of cuRAND that draws uniform numbers: a generator seeds itself with one kernel, and draws with another.
// The declarations are written out, as cuRAND's headers come only with all of cuRAND.
#include <stdlib.h>

#include "cudart/kernels.h"

enum status { SUCCESS = 0, NOT_INITIALIZED = 101, LAUNCH_FAILURE = 201 };

struct generator {
  cudaStream_t stream;
  bool seeded;
};

KERNEL(seed, "_ZN7standin4seedEPy")              // standin::seed(unsigned long long*)
KERNEL(uniform, "_ZN7standin7uniformIfEEvPT_m")  // void standin::uniform<float>(float*, unsigned long)

enum status curandCreateGenerator(struct generator **generator, int type) {
  (void)type;
  *generator = calloc(1, sizeof **generator);
  return SUCCESS;
}

enum status curandDestroyGenerator(struct generator *generator) {
  if (!generator) return NOT_INITIALIZED;
  free(generator);
  return SUCCESS;
}

enum status curandSetStream(struct generator *generator, cudaStream_t stream) {
  if (!generator) return NOT_INITIALIZED;
  generator->stream = stream;
  return SUCCESS;
}

enum status curandGenerateUniform(struct generator *generator, const float *numbers, size_t count) {
  (void)numbers, (void)count;
  if (!generator) return NOT_INITIALIZED;
  if (!generator->seeded && kernel_launch(seed, generator->stream)) return LAUNCH_FAILURE;
  generator->seeded = true;
  return kernel_launch(uniform, generator->stream) ? LAUNCH_FAILURE : SUCCESS;
}
