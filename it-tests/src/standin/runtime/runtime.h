// The native methods of jcuda.runtime.JCuda, over the stand-in libcudart. JCuda's own library holds a copy of NVIDIA's
// runtime, which refuses the stand-in driver.
#pragma once

#include <cuda_runtime_api.h>
#include <jni.h>
#include <stdint.h>

#define NATIVE(name, ...) \
  JNIEXPORT jint JNICALL Java_jcuda_runtime_JCuda_##name##Native(JNIEnv *env, jclass class, ##__VA_ARGS__)

#define NOT_NULL(parameter) \
  do { \
    if (!(parameter)) return java_throw_null(env, #parameter); \
  } while (0)

// java.c

// Where a jcuda.Pointer points: into a Java array if there is one, and otherwise to the address in offset.
struct target {
  jarray array;
  intptr_t offset;
  char *elements;
};

jint java_throw_null(JNIEnv *env, const char *parameter);
void *java_handle(JNIEnv *env, jobject object);
void java_set_handle(JNIEnv *env, jobject object, void *handle);
void java_set_pointer(JNIEnv *env, jobject pointer, void *address, jlong bytes_visible_to_host);
struct target java_target(JNIEnv *env, jobject pointer);
// As in JCuda, an array stays pinned for the whole call, which is what makes an upcall from CUPTI dangerous.
void *java_pin(JNIEnv *env, struct target *target);
void java_unpin(JNIEnv *env, const struct target *target);
