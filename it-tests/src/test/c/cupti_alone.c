/* Has CUPTI make and deliver the records that the agent asks for, and reads none of them. */
#include <cupti.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 64 << 10 };

static void request(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = BUFFER_BYTES;
  *max_records = 0;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
  (void)context, (void)stream, (void)size, (void)used;
  free(buffer);
}

/* On the thread that will launch, as an id holds for one thread. */
void Java_dev_gpuagent_it_bench_Launches_startCupti(void) {
  static const CUpti_ActivityKind kinds[] = {
      CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
      CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION};
  int failed = cuptiActivityRegisterCallbacks(request, complete) != CUPTI_SUCCESS;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    failed |= cuptiActivityEnable(kinds[i]) != CUPTI_SUCCESS;
  }
  if (failed || cuptiActivityPushExternalCorrelationId(CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 1)) {
    abort();
  }
}
