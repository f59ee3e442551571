// A function that NVIDIA's headers name and the stand-in lacks. It is weak, so that a real definition wins.
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#define STUB(name) \
  __attribute__((weak)) int name(void) { \
    static atomic_bool reported; \
    return unsupported(#name, &reported); \
  }

__attribute__((noinline)) static int unsupported(const char *name, atomic_bool *reported) {
  if (!atomic_exchange(reported, 1)) fprintf(stderr, "stand-in GPU: %s is not supported\n", name);
  return NOT_SUPPORTED;
}
