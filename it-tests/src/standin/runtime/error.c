// The thread's last error, and the names of errors.
#include <driver_types.h>

#include "runtime.h"

static _Thread_local CUresult last_error;

jint error_remember(CUresult result) {
  if (result && result != CUDA_ERROR_NOT_READY) last_error = result;
  return result;
}

NATIVE(cudaPeekAtLastError) { return AS_RUNTIME_CALL(cudaPeekAtLastError_v3020, last_error); }

NATIVE(cudaGetLastError) {
  CUresult error = last_error;
  last_error = CUDA_SUCCESS;
  return AS_RUNTIME_CALL(cudaGetLastError_v3020, error);
}

static const char *name_of(jint error) {
  switch (error) {
#define ERROR(constant) \
  case constant: return #constant;
#include "runtime_errors.inc"
  }
  return "unrecognized error code";
}

JNIEXPORT jstring JNICALL Java_jcuda_runtime_JCuda_cudaGetErrorNameNative(JNIEnv *env, jclass class, jint error) {
  return (*env)->NewStringUTF(env, name_of(error));
}

JNIEXPORT jstring JNICALL Java_jcuda_runtime_JCuda_cudaGetErrorStringNative(JNIEnv *env, jclass class, jint error) {
  return (*env)->NewStringUTF(env, name_of(error));
}
