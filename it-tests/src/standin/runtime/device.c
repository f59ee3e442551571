#include "runtime.h"

// Makes the call with the address of `value`, and hands that to Java.
#define ANSWER(array, call) \
  NOT_NULL(array); \
  int value = 0; \
  jint result = call; \
  (*env)->SetIntArrayRegion(env, array, 0, 1, &value); \
  return result

NATIVE(cudaGetDeviceCount, jintArray count) { ANSWER(count, cudaGetDeviceCount(&value)); }

NATIVE(cudaGetDevice, jintArray device) { ANSWER(device, cudaGetDevice(&value)); }

NATIVE(cudaDeviceGetAttribute, jintArray answer, jint attribute, jint device) {
  ANSWER(answer, cudaDeviceGetAttribute(&value, attribute, device));
}

NATIVE(cudaDriverGetVersion, jintArray version) { ANSWER(version, cudaDriverGetVersion(&value)); }

NATIVE(cudaRuntimeGetVersion, jintArray version) { ANSWER(version, cudaRuntimeGetVersion(&value)); }

NATIVE(cudaSetDevice, jint device) { return cudaSetDevice(device); }

NATIVE(cudaDeviceSynchronize) { return cudaDeviceSynchronize(); }

NATIVE(cudaDeviceReset) { return cudaDeviceReset(); }

static void set_int(JNIEnv *env, jobject object, const char *name, int value) {
  (*env)->SetIntField(env, object, (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, "I"), value);
}

NATIVE(cudaGetDeviceProperties, jobject properties, jint device) {
  NOT_NULL(properties);
  struct cudaDeviceProp values;
  jint result = cudaGetDeviceProperties(&values, device);
  if (result) return result;
  jclass type = (*env)->GetObjectClass(env, properties);
  jbyteArray name_bytes = (*env)->GetObjectField(env, properties, (*env)->GetFieldID(env, type, "name", "[B"));
  (*env)->SetLongField(env, properties, (*env)->GetFieldID(env, type, "totalGlobalMem", "J"), values.totalGlobalMem);
  set_int(env, properties, "major", values.major);
  set_int(env, properties, "minor", values.minor);
  set_int(env, properties, "multiProcessorCount", values.multiProcessorCount);
  set_int(env, properties, "maxThreadsPerBlock", values.maxThreadsPerBlock);
  set_int(env, properties, "warpSize", values.warpSize);
  (*env)->SetByteArrayRegion(env, name_bytes, 0, sizeof values.name, (jbyte *)values.name);
  return cudaSuccess;
}
