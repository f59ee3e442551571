/* The library includes nothing and names no other, so one build loads under any libc. */
#ifndef GPUAGENT_LIBRARY_H
#define GPUAGENT_LIBRARY_H

typedef __SIZE_TYPE__ size_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __INT32_TYPE__ int32_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;

/* Any argument of a C function that is no floating-point number. */
typedef uintptr_t word;

static inline uint64_t stir(uint64_t hash, uint64_t value) {
  uint64_t product = (hash ^ value) * 0x9E3779B97F4A7C15U;
  return product ^ (product >> 29U);
}

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* The head of a static native method, whose class is named from below dev.gpuagent. */
#define JNI_METHOD(name, ...)                                                                      \
  Java_dev_gpuagent_##name(word env __attribute__((unused)), word own_class __attribute__((unused)), \
                           ##__VA_ARGS__)

#endif
