// A framework such as ND4J: it reaches CUDA from its own native code, through no binding that the agent knows.
#include <jni.h>
#include <pthread.h>

#include "driver/standin_driver.h"

struct job {
  int launches;
  CUresult result;
};

static void *run(void *argument) {
  struct job *job = argument;
  for (int i = 0; i < job->launches && !job->result; i++) {
    job->result = IN_RUNTIME_CONTEXT(cudaLaunchKernel_v7000, standin_launch("framework_kernel", NULL));
  }
  if (!job->result) job->result = IN_RUNTIME_CONTEXT(cudaDeviceSynchronize_v3020, cuCtxSynchronize());
  return NULL;
}

static void throw_if_failed(JNIEnv *env, const struct job *job) {
  if (!job->result) return;
  const char *name;
  cuGetErrorName(job->result, &name);
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), name);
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
  if (pthread_create(&thread, NULL, run, &job)) job.result = CUDA_ERROR_OPERATING_SYSTEM;
  else pthread_join(thread, NULL);
  throw_if_failed(env, &job);
}
