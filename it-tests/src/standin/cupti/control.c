// Which records are switched on, and simple queries.
#include <pthread.h>
#include <unistd.h>

#include "activity.h"

static atomic_bool kinds[CUPTI_ACTIVITY_KIND_COUNT];
static atomic_bool driver_calls[MAX_CBIDS], runtime_calls[MAX_CBIDS];
static atomic_bool buffer_per_thread = CUPTI_API_VERSION >= 130000;
static atomic_int thread_id_type;
static atomic_bool unfinished_queries = true;

bool control_is_enabled(CUpti_ActivityKind kind) { return kinds[kind]; }

bool control_is_traced(const struct api_call *call) {
  return (call->kind == CUPTI_ACTIVITY_KIND_DRIVER ? driver_calls : runtime_calls)[call->cbid];
}

bool control_wants_buffer_per_thread(void) { return buffer_per_thread; }

bool control_wants_unfinished_queries(void) { return unfinished_queries; }

#if CUPTI_API_VERSION >= 130000
CUptiResult cuptiActivityEnableAllSyncRecords(uint8_t on) {
  unfinished_queries = on;
  return control_availability();
}
#endif

uint32_t control_thread_id(void) {
  static _Thread_local pid_t system_id;
  if (thread_id_type != CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM) return pthread_self();
  return system_id ? system_id : (system_id = gettid());
}

CUptiResult control_availability(void) {
  if (scenario.cupti.error) return scenario.cupti.error;
  bool driver_too_old = scenario.driver_version && scenario.driver_version / 1000 < CUDA_VERSION / 1000;
  return driver_too_old ? CUPTI_ERROR_NOT_INITIALIZED : CUPTI_SUCCESS;
}

static CUptiResult switch_kind(CUpti_ActivityKind kind, bool on) {
  if (control_availability()) return control_availability();
  if (kind == CUPTI_ACTIVITY_KIND_INVALID || kind >= CUPTI_ACTIVITY_KIND_COUNT) return CUPTI_ERROR_INVALID_KIND;
  kinds[kind] = on;
  for (int cbid = 1; cbid < MAX_CBIDS; cbid++) {
    if (kind == CUPTI_ACTIVITY_KIND_DRIVER) driver_calls[cbid] = on;
    if (kind == CUPTI_ACTIVITY_KIND_RUNTIME) runtime_calls[cbid] = on;
  }
  trace_install(&record_writer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) { return switch_kind(kind, true); }

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return switch_kind(kind, false); }

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  CUptiResult result = switch_kind(kind, true);
  if (result) return result;
  if (!buffers_have_client()) return CUPTI_ERROR_INVALID_OPERATION;
  if (kind == CUPTI_ACTIVITY_KIND_DEVICE && board_driver_started) record_writer.driver_started();
  if (kind == CUPTI_ACTIVITY_KIND_CONTEXT) trace_replay_live_contexts();
  return CUPTI_SUCCESS;
}

static CUptiResult switch_call(atomic_bool *calls, uint32_t count, CUpti_CallbackId cbid, bool on) {
  if (control_availability()) return control_availability();
  if (cbid == 0 || cbid >= count) return CUPTI_ERROR_INVALID_PARAMETER;
  calls[cbid] = on;
  trace_install(&record_writer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t on) {
  return switch_call(driver_calls, CUPTI_DRIVER_TRACE_CBID_SIZE, cbid, on);
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t on) {
  return switch_call(runtime_calls, CUPTI_RUNTIME_TRACE_CBID_SIZE, cbid, on);
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size, void *value) {
  if (!size || !value) return CUPTI_ERROR_INVALID_PARAMETER;
  if (*size == 0) return CUPTI_ERROR_PARAMETER_SIZE_NOT_SUFFICIENT;
  if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER) {
    if (buffers_have_client() && buffer_per_thread != *(uint8_t *)value) return CUPTI_ERROR_INVALID_OPERATION;
    buffer_per_thread = *(uint8_t *)value;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
  if (type > CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM) return CUPTI_ERROR_INVALID_PARAMETER;
  thread_id_type = type;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetThreadIdType(CUpti_ActivityThreadIdType *type) {
  if (!type) return CUPTI_ERROR_INVALID_PARAMETER;
  *type = thread_id_type;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
  if (!version) return CUPTI_ERROR_INVALID_PARAMETER;
  *version = scenario.cupti.version ? scenario.cupti.version : CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *time) {
  if (!time) return CUPTI_ERROR_INVALID_PARAMETER;
  *time = machine_cupti_time(machine_now());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceVirtualizationMode(CUdevice device, CUpti_DeviceVirtualizationMode *mode) {
  static const CUpti_DeviceVirtualizationMode modes[] = {
      [BARE_METAL] = CUPTI_DEVICE_VIRTUALIZATION_MODE_NONE,
      [PASS_THROUGH] = CUPTI_DEVICE_VIRTUALIZATION_MODE_PASS_THROUGH,
      [VGPU] = CUPTI_DEVICE_VIRTUALIZATION_MODE_VIRTUAL_GPU,
  };
  if (!mode) return CUPTI_ERROR_INVALID_PARAMETER;
  if (!board_driver_started) return CUPTI_ERROR_NOT_INITIALIZED;
  if (device < 0 || device >= board_visible_count()) return CUPTI_ERROR_INVALID_DEVICE;
  *mode = modes[scenario.virtualization];
  return CUPTI_SUCCESS;
}
