// The inside of the stand-in NVML.
#pragma once

#include <nvml.h>

#include "machine/machine.h"

struct nvmlDevice_st {
  const struct board *board;
  bool mig_instance;
};

#define TRY(call) \
  do { \
    nvmlReturn_t error_ = (call); \
    if (error_) return error_; \
  } while (0)

nvmlReturn_t library_check_started(void);
// Checks a query's device and the place for its answer.
nvmlReturn_t device_check(nvmlDevice_t device, const void *result);
nvmlReturn_t library_copy_text(char *to, unsigned size, const char *text);
