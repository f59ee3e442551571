/* A CUPTI client that registers for buffers without subscribing, as ONNX Runtime's profiler does. */
#include <cupti.h>
#include <jni.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 32768 };

static int kernels;

static void request(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = BUFFER_BYTES;
  *max_records = 0;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
  (void)context, (void)stream, (void)size;
  for (CUpti_Activity *record = NULL; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  }
  free(buffer);
}

JNIEXPORT void Java_dev_gpuagent_it_cuda_Habits_startOtherClient(void) {
  cuptiActivityRegisterCallbacks(request, complete);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

static void ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

/* Most other clients subscribe. Gives CUPTI's answer. */
JNIEXPORT jint Java_dev_gpuagent_it_cuda_Habits_toggleSubscription(void) {
  static CUpti_SubscriberHandle held;
  CUpti_SubscriberHandle before = held;
  held = NULL;
  return (jint)(before ? cuptiUnsubscribe(before) : cuptiSubscribe(&held, ignore, NULL));
}

JNIEXPORT jint Java_dev_gpuagent_it_cuda_Habits_kernelsOfOtherClient(void) {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  return kernels;
}
