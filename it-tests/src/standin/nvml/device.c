// Handles and identities. NVML sees every board, whatever CUDA_VISIBLE_DEVICES says.
#include <stdio.h>
#include <strings.h>

#include "library.h"

static struct nvmlDevice_st whole_boards[MAX_DEVICES], mig_instances[MAX_DEVICES];

__attribute__((constructor)) static void create_handles(void) {
  for (int i = 0; i < MAX_DEVICES; i++) {
    whole_boards[i] = (struct nvmlDevice_st){&boards[i], false};
    mig_instances[i] = (struct nvmlDevice_st){&boards[i], true};
  }
}

// The reverse of CUDA's order, to catch whoever takes an index for an ordinal.
static int reversed(int index) { return scenario.devices - 1 - index; }

static void format_uuid(char *text, nvmlDevice_t device) {
  const char *bytes = device->mig_instance ? device->board->mig_uuid : device->board->uuid;
  text += sprintf(text, device->mig_instance ? "MIG" : "GPU");
  for (int i = 0; i < 16; i++) {
    bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += sprintf(text, "%s%02x", starts_group ? "-" : "", (unsigned char)bytes[i]);
  }
}

static bool has_uuid(nvmlDevice_t device, const char *uuid) {
  char own[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
  format_uuid(own, device);
  return strcasecmp(own, uuid) == 0;
}

nvmlReturn_t device_check(nvmlDevice_t device, const void *result) {
  TRY(library_check_started());
  for (int i = 0; result && i < scenario.devices; i++) {
    if (device == &whole_boards[i] || device == &mig_instances[i]) return NVML_SUCCESS;
  }
  return NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(library_check_started());
  *count = scenario.devices;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
  TRY(library_check_started());
  if (index >= (unsigned)scenario.devices) return NVML_ERROR_INVALID_ARGUMENT;
  *device = &whole_boards[reversed(index)];
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
  TRY(library_check_started());
  for (int i = 0; i < scenario.devices; i++) {
    if (has_uuid(&whole_boards[i], uuid)) *device = &whole_boards[i];
    else if (scenario.mig && has_uuid(&mig_instances[i], uuid)) *device = &mig_instances[i];
    else continue;
    return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *device) {
  TRY(library_check_started());
  for (int i = 0; i < scenario.devices; i++) {
    if (!board_has_pci_address(&boards[i], address)) continue;
    *device = &whole_boards[i];
    return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned *index) {
  TRY(device_check(device, index));
  *index = reversed(device->board->index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  TRY(device_check(device, name));
  return library_copy_text(name, size, device->board->name);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size) {
  TRY(device_check(device, uuid));
  char text[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
  format_uuid(text, device);
  return library_copy_text(uuid, size, text);
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
  TRY(device_check(device, pci));
  *pci = (nvmlPciInfo_t){.bus = device->board->pci_bus};
  snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, 0, pci->bus & 0xff, 0);
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, 0, pci->bus & 0xff, 0);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t *architecture) {
  TRY(device_check(device, architecture));
  *architecture = scenario.nvml.architecture;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetVirtualizationMode(nvmlDevice_t device, nvmlGpuVirtualizationMode_t *mode) {
  static const nvmlGpuVirtualizationMode_t modes[] = {
      [BARE_METAL] = NVML_GPU_VIRTUALIZATION_MODE_NONE,
      [PASS_THROUGH] = NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH,
      [VGPU] = NVML_GPU_VIRTUALIZATION_MODE_VGPU,
  };
  TRY(device_check(device, mode));
  *mode = modes[scenario.virtualization];
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending) {
  TRY(device_check(device, current));
  if (!pending) return NVML_ERROR_INVALID_ARGUMENT;
  if (device->mig_instance) return NVML_ERROR_NOT_SUPPORTED;
  *current = *pending = scenario.mig ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned *is_instance) {
  TRY(device_check(device, is_instance));
  *is_instance = device->mig_instance;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t instance, nvmlDevice_t *parent) {
  TRY(device_check(instance, parent));
  if (!instance->mig_instance) return NVML_ERROR_INVALID_ARGUMENT;
  *parent = &whole_boards[instance->board->index];
  return NVML_SUCCESS;
}
