#include "runtime.h"

// Unlike most calls, asking for the device creates no context.
static CUresult current_device(CUdevice *device) {
  *device = standin_bound_device();
  return cuInit(0);
}

static CUresult reset(void) {
  CUdevice device;
  return current_device(&device) ?: cuDevicePrimaryCtxReset(device);
}

static jint answer(JNIEnv *env, jintArray to, const int *value, CUresult result) {
  (*env)->SetIntArrayRegion(env, to, 0, 1, value);
  return error_remember(result);
}

NATIVE(cudaGetDeviceCount, jintArray count) {
  NOT_NULL(count);
  int value = 0;
  return answer(env, count, &value, AS_RUNTIME_CALL(cudaGetDeviceCount_v3020, cuInit(0) ?: cuDeviceGetCount(&value)));
}

NATIVE(cudaGetDevice, jintArray device) {
  NOT_NULL(device);
  int value = 0;
  return answer(env, device, &value, AS_RUNTIME_CALL(cudaGetDevice_v3020, current_device(&value)));
}

NATIVE(cudaDeviceGetAttribute, jintArray result, jint attribute, jint device) {
  NOT_NULL(result);
  int value = 0;
  return answer(env, result, &value,
                AS_RUNTIME_CALL(cudaDeviceGetAttribute_v5000,
                                cuInit(0) ?: cuDeviceGetAttribute(&value, attribute, device)));
}

NATIVE(cudaDriverGetVersion, jintArray version) {
  NOT_NULL(version);
  int value = 0;
  return answer(env, version, &value, cuDriverGetVersion(&value));
}

NATIVE(cudaRuntimeGetVersion, jintArray version) {
  NOT_NULL(version);
  return answer(env, version, &(int){12000}, CUDA_SUCCESS);
}

NATIVE(cudaSetDevice, jint device) {
  return error_remember(AS_RUNTIME_CALL(cudaSetDevice_v3020, standin_bind_device(device)));
}

NATIVE(cudaDeviceSynchronize) { return CALL(cudaDeviceSynchronize_v3020, cuCtxSynchronize()); }

NATIVE(cudaDeviceReset) { return error_remember(AS_RUNTIME_CALL(cudaDeviceReset_v3020, reset())); }

static void set_int(JNIEnv *env, jobject object, const char *name, int value) {
  (*env)->SetIntField(env, object, (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, "I"), value);
}

NATIVE(cudaGetDeviceProperties, jobject properties, jint device) {
  NOT_NULL(properties);
  char name[256] = "";
  CUresult result =
      AS_RUNTIME_CALL(cudaGetDeviceProperties_v3020, cuInit(0) ?: cuDeviceGetName(name, sizeof name, device));
  if (result) return error_remember(result);
  jclass type = (*env)->GetObjectClass(env, properties);
  jbyteArray name_bytes = (*env)->GetObjectField(env, properties, (*env)->GetFieldID(env, type, "name", "[B"));
  (*env)->SetLongField(env, properties, (*env)->GetFieldID(env, type, "totalGlobalMem", "J"), BOARD_MEMORY);
  set_int(env, properties, "major", BOARD_MAJOR);
  set_int(env, properties, "minor", BOARD_MINOR);
  set_int(env, properties, "multiProcessorCount", BOARD_MULTIPROCESSORS);
  set_int(env, properties, "maxThreadsPerBlock", 1024);
  set_int(env, properties, "warpSize", 32);
  (*env)->SetByteArrayRegion(env, name_bytes, 0, sizeof name, (jbyte *)name);
  return CUDA_SUCCESS;
}
