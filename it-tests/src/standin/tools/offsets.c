// Prints the layouts in NVIDIA's headers as lines "record.field offset" and "record.sizeof size".
#include <nvml.h>
#include <stddef.h>
#include <stdio.h>

#include "cupti/layouts.h"

#define FIELD(name) printf("%s.%s %zu\n", label, #name, offsetof(record, name))
#define RECORD(name, type, ...) \
  do { \
    typedef type record; \
    const char *label = name; \
    printf("%s.sizeof %zu\n", label, sizeof(record)); \
    __VA_ARGS__; \
  } while (0)

int main(void) {
  RECORD("kernel", kernel_record, FIELD(kind), FIELD(registersPerThread), FIELD(start), FIELD(end), FIELD(deviceId),
         FIELD(contextId), FIELD(streamId), FIELD(gridX), FIELD(gridY), FIELD(gridZ), FIELD(blockX), FIELD(blockY),
         FIELD(blockZ), FIELD(staticSharedMemory), FIELD(dynamicSharedMemory), FIELD(correlationId), FIELD(name),
         FIELD(graphNodeId), FIELD(graphId), FIELD(cacheConfig), FIELD(isSharedMemoryCarveoutRequested),
         FIELD(sharedMemoryExecuted));
  RECORD("memcpy", copy_record, FIELD(copyKind), FIELD(srcKind), FIELD(dstKind), FIELD(flags), FIELD(bytes),
         FIELD(start), FIELD(end), FIELD(deviceId), FIELD(contextId), FIELD(streamId), FIELD(correlationId),
         FIELD(runtimeCorrelationId), FIELD(graphNodeId), FIELD(graphId));
  RECORD("ptop", peer_copy_record, FIELD(copyKind), FIELD(srcKind), FIELD(dstKind), FIELD(flags), FIELD(bytes),
         FIELD(start), FIELD(end), FIELD(deviceId), FIELD(contextId), FIELD(streamId), FIELD(srcDeviceId),
         FIELD(srcContextId), FIELD(dstDeviceId), FIELD(dstContextId), FIELD(correlationId), FIELD(graphNodeId),
         FIELD(graphId));
  RECORD("memset", fill_record, FIELD(value), FIELD(bytes), FIELD(start), FIELD(end), FIELD(deviceId), FIELD(contextId),
         FIELD(streamId), FIELD(correlationId), FIELD(flags), FIELD(memoryKind), FIELD(graphNodeId), FIELD(graphId));
  RECORD("memory2", memory_record, FIELD(memoryOperationType), FIELD(memoryKind), FIELD(correlationId), FIELD(address),
         FIELD(bytes), FIELD(timestamp), FIELD(deviceId), FIELD(contextId), FIELD(streamId), FIELD(name),
         FIELD(isAsync));
  RECORD("api", api_record, FIELD(cbid), FIELD(start), FIELD(end), FIELD(processId), FIELD(threadId),
         FIELD(correlationId), FIELD(returnValue));
  RECORD("external", external_record, FIELD(externalKind), FIELD(externalId), FIELD(correlationId));
  RECORD("device", device_record, FIELD(globalMemorySize), FIELD(numMultiprocessors), FIELD(computeCapabilityMajor),
         FIELD(computeCapabilityMinor), FIELD(id), FIELD(uuid), FIELD(name), FIELD(isCudaVisible), FIELD(isMigEnabled),
         FIELD(gpuInstanceId), FIELD(computeInstanceId), FIELD(migUuid));
  RECORD("sync", synchronization_record, FIELD(type), FIELD(start), FIELD(end), FIELD(correlationId), FIELD(contextId),
         FIELD(streamId), FIELD(cudaEventId));
  RECORD("context", context_record, FIELD(contextId), FIELD(deviceId), FIELD(nullStreamId));
  RECORD("nvmlFieldValue", nvmlFieldValue_t, FIELD(fieldId), FIELD(scopeId), FIELD(timestamp), FIELD(latencyUsec),
         FIELD(valueType), FIELD(nvmlReturn), FIELD(value));
  return 0;
}
