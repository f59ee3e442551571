// What a scenario file says. docs/internals/stand-in-gpu.md lists the lines.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DEVICES = 8 };

// The sensor keeps this many ticks, which bounds its lag and its averaging period.
enum { SENSOR_HISTORY = 8192 };

enum virtualization { BARE_METAL, PASS_THROUGH, VGPU };
enum global_memory { GLOBAL_DEVICE, GLOBAL_MANAGED, GLOBAL_UNKNOWN };

struct kernel_spec {
  const char *name;
  uint64_t ns;
  double watts;
  int registers, shared_bytes, local_bytes;
  bool per_wave;
  struct kernel_spec *next;
};

struct global_spec {
  const char *name;
  uint64_t bytes;
  enum global_memory memory;
  struct global_spec *next;
};

struct transfer_spec {
  double bytes_per_ns;
  double watts;
};

// Each "_every" is the period of a fault, and 0 when it is off.
struct cupti_spec {
  int version;
  int error;
  bool absent, shuffle, split_runtime_ids;
  uint64_t drop_every, zero_every, late_every, extra_every, unknown_every;
  uint64_t late_ns, completion_delay_ns;
  double clock_offset_s, clock_drift_ppm, clock_step_s;
  uint64_t clock_step_at_ns;
};

struct nvml_spec {
  int init_error, architecture;
  uint64_t tick_ns, window_ns, lag_ns, average_ns;
  uint64_t reset_ns, fail_ns, throttle_ns, swing_ns;
  int swing_mhz;
  uint64_t flaky_every;
  double noise, counter_scale;
  bool absent, no_counter, no_instant;
};

struct scenario {
  int cuda_major, devices, driver_version;
  uint64_t queue_depth, seed, memory_bytes, context_bytes;
  bool mig, other_process, stale_events_crash;
  enum virtualization virtualization;
  double idle_watts, other_watts;
  struct kernel_spec *kernels;
  struct global_spec *globals;
  struct transfer_spec copy, fill;
  double pageable_slowdown, throttled_slowdown;  // 0 if a scenario sets none
  struct cupti_spec cupti;
  struct nvml_spec nvml;
};

extern struct scenario scenario;

// Ends the process with status 2 if the file is unreadable or has a bad line.
void scenario_read(const char *path);

struct kernel_spec scenario_kernel(const char *name);
struct global_spec scenario_global(const char *name);
