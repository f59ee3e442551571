// A framework such as ND4J: it reaches CUDA from its own native code, through no binding that the agent knows.
#include <jni.h>
#include <pthread.h>

#include "cudart/kernels.h"

KERNEL(kernel, "framework_kernel")

struct job {
  int launches;
  cudaError_t result;
};

static void *run(void *argument) {
  struct job *job = argument;
  for (int i = 0; i < job->launches && !job->result; i++) job->result = kernel_launch(kernel, NULL);
  if (!job->result) job->result = cudaDeviceSynchronize();
  return NULL;
}

static void throw_if_failed(JNIEnv *env, const struct job *job) {
  if (!job->result) return;
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), cudaGetErrorName(job->result));
}

JNIEXPORT void JNICALL Java_dev_gpuagent_it_programs_Framework_run(JNIEnv *env, jclass class, jint launches) {
  struct job job = {.launches = launches};
  run(&job);
  throw_if_failed(env, &job);
}

JNIEXPORT void JNICALL Java_dev_gpuagent_it_programs_Framework_runOnNativeThread(JNIEnv *env, jclass class,
                                                                                 jint launches) {
  struct job job = {.launches = launches};
  pthread_t thread;
  if (pthread_create(&thread, NULL, run, &job)) job.result = cudaErrorOperatingSystem;
  else pthread_join(thread, NULL);
  throw_if_failed(env, &job);
}
