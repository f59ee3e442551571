// Energy, power and the other figures that change over time.
#include <math.h>
#include <unistd.h>

#include "library.h"

enum { IDLE_CLOCK_MHZ = 345, MEMORY_CLOCK_MHZ = 2619, POWER_LIMIT_WATTS = 700 };
enum { OTHER_PROCESS_ID = 4194303 };

static bool has_passed(uint64_t ns_since_boot) { return machine_now() - machine_boot_time() >= ns_since_boot; }

static nvmlReturn_t read_board(nvmlDevice_t device, const void *result, struct reading *reading) {
  TRY(device_check(device, result));
  if (has_passed(scenario.nvml.fail_ns)) return NVML_ERROR_GPU_IS_LOST;
  if (device->mig_instance) return NVML_ERROR_NOT_SUPPORTED;
  *reading = timeline_read_sensor(device->board->index);
  return NVML_SUCCESS;
}

static nvmlReturn_t read_power(nvmlDevice_t device, const void *result, struct reading *reading) {
  static atomic_ullong reads;
  TRY(read_board(device, result, reading));
  if (scenario.virtualization == VGPU) return NVML_ERROR_NOT_SUPPORTED;
  return is_turn(++reads, scenario.nvml.flaky_every) ? NVML_ERROR_UNKNOWN : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *millijoules) {
  struct reading reading;
  TRY(read_power(device, millijoules, &reading));
  if (scenario.nvml.no_counter) return NVML_ERROR_NOT_SUPPORTED;
  *millijoules = llround(reading.counter_joules * 1000);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) {
  struct reading reading;
  TRY(read_power(device, milliwatts, &reading));
  *milliwatts = lround(reading.average_watts * 1000);
  return NVML_SUCCESS;
}

static nvmlReturn_t read_instant_power(nvmlDevice_t device, unsigned *milliwatts) {
  struct reading reading;
  TRY(read_power(device, milliwatts, &reading));
  if (scenario.nvml.no_instant) return NVML_ERROR_NOT_SUPPORTED;
  *milliwatts = lround(reading.instant_watts * 1000);
  return NVML_SUCCESS;
}

static nvmlReturn_t read_field(nvmlDevice_t device, nvmlFieldValue_t *field) {
  field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
  switch (field->fieldId) {
    case NVML_FI_DEV_POWER_AVERAGE: return nvmlDeviceGetPowerUsage(device, &field->value.uiVal);
    case NVML_FI_DEV_POWER_INSTANT: return read_instant_power(device, &field->value.uiVal);
    case NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION:
      field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
      return nvmlDeviceGetTotalEnergyConsumption(device, &field->value.ullVal);
    default: return NVML_ERROR_NOT_SUPPORTED;
  }
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields) {
  TRY(device_check(device, fields));
  for (nvmlFieldValue_t *field = fields; field < fields + count; field++) {
    field->value.ullVal = ~0ull;  // catches whoever ignores the status or the type
    field->timestamp = machine_cupti_time(machine_now()) / 1000;
    field->latencyUsec = 0;
    field->nvmlReturn = read_field(device, field);
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *milliwatts) {
  TRY(device_check(device, milliwatts));
  *milliwatts = POWER_LIMIT_WATTS * 1000;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned *milliwatts) {
  return nvmlDeviceGetEnforcedPowerLimit(device, milliwatts);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned *megahertz) {
  TRY(device_check(device, megahertz));
  if (clock >= NVML_CLOCK_COUNT) return NVML_ERROR_INVALID_ARGUMENT;
  *megahertz = clock == NVML_CLOCK_MEM ? MEMORY_CLOCK_MHZ : BOARD_CLOCK_MHZ;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned *megahertz) {
  struct reading reading;
  TRY(read_board(device, megahertz, &reading));
  TRY(nvmlDeviceGetMaxClockInfo(device, clock, megahertz));
  if (clock == NVML_CLOCK_MEM) return NVML_SUCCESS;
  if (has_passed(scenario.nvml.throttle_ns)) *megahertz = machine_throttled_mhz();
  else if (reading.busy_share == 0) *megahertz = IDLE_CLOCK_MHZ;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long *reasons) {
  struct reading reading;
  TRY(read_board(device, reasons, &reading));
  if (has_passed(scenario.nvml.throttle_ns)) *reasons = nvmlClocksEventReasonSwPowerCap;
  else *reasons = reading.busy_share == 0 ? nvmlClocksEventReasonGpuIdle : nvmlClocksEventReasonNone;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons) {
  return nvmlDeviceGetCurrentClocksEventReasons(device, reasons);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned *celsius) {
  struct reading reading;
  TRY(read_board(device, celsius, &reading));
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  *celsius = 30 + reading.average_watts / 14;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *percent) {
  struct reading reading;
  TRY(read_board(device, percent, &reading));
  if (scenario.mig) return NVML_ERROR_NOT_SUPPORTED;
  *percent = (nvmlUtilization_t){.gpu = lround(reading.busy_share * 100), .memory = lround(reading.busy_share * 40)};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
  const uint64_t reserved = 512 << 20, usable = BOARD_MEMORY - reserved;
  TRY(device_check(device, memory));
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  uint64_t used = sooner(usable, BOARD_MEMORY - board_free_bytes(device->board));
  *memory = (nvmlMemory_v2_t){nvmlMemory_v2, BOARD_MEMORY, reserved, usable - used, used};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  nvmlMemory_v2_t split = {.version = nvmlMemory_v2};
  TRY(device_check(device, memory));
  TRY(nvmlDeviceGetMemoryInfo_v2(device, &split));
  *memory = (nvmlMemory_t){.total = split.total, .used = split.reserved + split.used, .free = split.free};
  return NVML_SUCCESS;
}

static nvmlProcessInfo_t process(unsigned id, uint64_t bytes) {
  return (nvmlProcessInfo_t){.pid = id,
                             .usedGpuMemory = bytes,
                             .gpuInstanceId = scenario.mig ? BOARD_GPU_INSTANCE : UINT32_MAX,
                             .computeInstanceId = scenario.mig ? BOARD_COMPUTE_INSTANCE : UINT32_MAX};
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count, nvmlProcessInfo_t *list) {
  TRY(device_check(device, count));
  nvmlProcessInfo_t running[2];
  unsigned room = *count;
  *count = 0;
  if (scenario.other_process) running[(*count)++] = process(OTHER_PROCESS_ID, OTHER_PROCESS_BYTES);
  if (device->board->contexts > 0) running[(*count)++] = process(getpid(), board_own_bytes(device->board));
  if (*count > room) return NVML_ERROR_INSUFFICIENT_SIZE;
  if (*count && !list) return NVML_ERROR_INVALID_ARGUMENT;
  for (unsigned i = 0; i < *count; i++) list[i] = running[i];
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned *count, nvmlProcessInfo_t *list) {
  TRY(device_check(device, count));
  *count = 0;
  return NVML_SUCCESS;
}
