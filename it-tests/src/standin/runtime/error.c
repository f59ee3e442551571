#include "runtime.h"

NATIVE(cudaPeekAtLastError) { return cudaPeekAtLastError(); }

NATIVE(cudaGetLastError) { return cudaGetLastError(); }

JNIEXPORT jstring JNICALL Java_jcuda_runtime_JCuda_cudaGetErrorNameNative(JNIEnv *env, jclass class, jint error) {
  return (*env)->NewStringUTF(env, cudaGetErrorName(error));
}

JNIEXPORT jstring JNICALL Java_jcuda_runtime_JCuda_cudaGetErrorStringNative(JNIEnv *env, jclass class, jint error) {
  return (*env)->NewStringUTF(env, cudaGetErrorString(error));
}
