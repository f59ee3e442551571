// Start, stop and what concerns no single device.
#include "library.h"

#include <string.h>

static atomic_int users;

nvmlReturn_t library_check_started(void) { return users > 0 ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED; }

nvmlReturn_t library_copy_text(char *to, unsigned size, const char *text) {
  if (!to) return NVML_ERROR_INVALID_ARGUMENT;
  if (strlen(text) >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  strcpy(to, text);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void) {
  TRY(scenario.nvml.init_error);
  users++;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInitWithFlags(unsigned flags) { return nvmlInit_v2(); }

nvmlReturn_t nvmlShutdown(void) {
  TRY(library_check_started());
  users--;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size) {
  TRY(library_check_started());
  return library_copy_text(version, size, "0.0-stand-in");
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char *version, unsigned size) { return nvmlSystemGetDriverVersion(version, size); }

const char *nvmlErrorString(nvmlReturn_t result) {
  switch (result) {
    case NVML_SUCCESS: return "Success";
    case NVML_ERROR_UNINITIALIZED: return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_NO_PERMISSION: return "Insufficient Permissions";
    case NVML_ERROR_NOT_FOUND: return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE: return "Insufficient Size";
    case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
    case NVML_ERROR_GPU_IS_LOST: return "GPU is lost";
    default: return "Unknown Error";
  }
}
