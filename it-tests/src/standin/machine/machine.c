// Start-up, clocks and fatal errors.
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SECOND = 1000000000, SLEEP_OVERSHOOT_NS = 80000 };

static uint64_t boot_time, cupti_boot_time;

static uint64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

__attribute__((constructor)) static void boot(void) {
  const char *path = getenv("STANDIN_SCENARIO");
  if (path && *path) scenario_read(path);
  boot_time = machine_now();
  cupti_boot_time = read_clock(CLOCK_REALTIME) + (int64_t)(scenario.cupti.clock_offset_s * SECOND);
  board_create_all();
}

uint64_t machine_now(void) { return read_clock(CLOCK_MONOTONIC); }

uint64_t machine_boot_time(void) { return boot_time; }

uint64_t machine_cupti_time(uint64_t time) {
  int64_t elapsed = time - boot_time;
  int64_t step = elapsed >= (int64_t)scenario.cupti.clock_step_at_ns ? scenario.cupti.clock_step_s * SECOND : 0;
  return cupti_boot_time + elapsed + step + (int64_t)(elapsed * scenario.cupti.clock_drift_ppm * 1e-6);
}

void machine_sleep_until(uint64_t time) {
  struct timespec until = {time / SECOND, time % SECOND};
  while (machine_now() < time) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

// A sleep alone would add more idle time to every synchronize than a short kernel takes.
void machine_wait_until(uint64_t time) {
  if (time > SLEEP_OVERSHOOT_NS) machine_sleep_until(time - SLEEP_OVERSHOOT_NS);
  while (machine_now() < time) continue;
}

void machine_abort(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("stand-in GPU: FATAL: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  abort();
}

int machine_throttled_mhz(void) {
  uint64_t now = machine_now() - machine_boot_time();
  if (now < scenario.nvml.throttle_ns) return 0;
  return scenario.nvml.swing_ns && now / scenario.nvml.swing_ns % 2 ? scenario.nvml.swing_mhz : THROTTLED_CLOCK_MHZ;
}
