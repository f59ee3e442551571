// Has no platform, but a function of any other name, which counts its calls and takes more parameters than any of OpenCL's.
#include <string.h>

static long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m,
                long n, long o, long p, long q, long r) {
  static long calls;
  return 1000 * ++calls + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r;
}

void *clGetExtensionFunctionAddress(const char *name) {
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)sum : 0;
}
