#include "scenario.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEVER UINT64_MAX

struct scenario scenario = {
    .cuda_major = 12,
    .devices = 1,
    .queue_depth = 1024,
    .seed = 1,
    .memory_bytes = 80ULL << 30,
    .idle_watts = 60,
    .copy = {.bytes_per_ns = 10, .watts = 120},
    .fill = {.bytes_per_ns = 500, .watts = 150},
    .cupti = {.shuffle = true, .late_every = 17, .late_ns = 20000000, .extra_every = 23},
    .nvml = {.architecture = 9 /* Hopper */, .tick_ns = 100000000, .average_ns = 1000000000, .counter_scale = 1,
             .reset_ns = NEVER, .fail_ns = NEVER, .throttle_ns = NEVER},
};

static struct {
  const char *path;
  int line;
  char *rest;
  locale_t numbers;
} input;

__attribute__((noreturn, format(printf, 1, 2))) static void reject(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%d: ", input.path, input.line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  _exit(2);
}

static char *next_word(void) { return strtok_r(input.rest, " \t\r\n", &input.rest); }

static char *word(const char *what) {
  char *text = next_word();
  if (!text) reject("%s is missing", what);
  return text;
}

static double number(const char *what, double min, double max) {
  char *text = word(what), *end;
  double value = strtod_l(text, &end, input.numbers);
  if (*end || !(value >= min && value <= max)) {
    reject("%s must be a number from %.15g to %.15g, not '%s'", what, min, max, text);
  }
  return value;
}

static uint64_t whole(const char *what, double min, double max) {
  double value = number(what, min, max);
  if (value != floor(value)) reject("%s must be a whole number, not %g", what, value);
  return value;
}

static double watts(void) { return number("WATTS", 0, 10000); }
static uint64_t every(void) { return whole("EVERY", 1, 1e9); }
static uint64_t milliseconds(double min, double max) { return llround(number("MS", min, max) * 1e6); }
static uint64_t seconds(void) { return llround(number("SECONDS", 0, 1e6) * 1e9); }
static bool is(const char *text, const char *keyword) { return strcmp(text, keyword) == 0; }

static int one_of(const char *first, const char *second, const char *third) {
  char *text = next_word();
  if (text && is(text, first)) return 0;
  if (text && is(text, second)) return 1;
  if (text && is(text, third)) return 2;
  reject("expected %s, %s or %s", first, second, third);
}

// A line keeps what earlier ones have said of the kernel's other properties.
static struct kernel_spec *read_kernel_name(void) {
  struct kernel_spec *kernel = malloc(sizeof *kernel);
  const char *name = word("NAME");
  *kernel = scenario_kernel(name);
  kernel->name = strdup(name);
  kernel->next = scenario.kernels;
  return scenario.kernels = kernel;
}

static void read_kernel(void) {
  struct kernel_spec *kernel = read_kernel_name();
  kernel->ns = llround(number("MICROSECONDS", 0, 1e10) * 1e3);
  kernel->watts = watts();
}

static void read_resources(void) {
  struct kernel_spec *kernel = read_kernel_name();
  kernel->registers = whole("REGISTERS", 1, 255);
  kernel->shared_bytes = whole("SHARED_BYTES", 0, 48 << 10);
  kernel->local_bytes = whole("LOCAL_BYTES", 0, 512 << 10);
}

static void read_global(void) {
  struct global_spec *global = calloc(1, sizeof *global);
  global->name = strdup(word("NAME"));
  global->bytes = whole("BYTES", 1, 1 << 30);
  global->memory = one_of("device", "managed", "unknown");
  global->next = scenario.globals;
  scenario.globals = global;
}

static void read_transfer(struct transfer_spec *transfer) {
  transfer->bytes_per_ns = number("GB_PER_SECOND", 0.001, 1e6);
  transfer->watts = watts();
}

static void read_cupti(struct cupti_spec *cupti) {
  char *key = word("the word after 'cupti'");
  if (is(key, "absent")) cupti->absent = true;
  else if (is(key, "error")) cupti->error = whole("CODE", 1, 999);
  else if (is(key, "version")) cupti->version = whole("VERSION", 1, 999999);
  else if (is(key, "shuffle")) cupti->shuffle = true;
  else if (is(key, "split-runtime-ids")) cupti->split_runtime_ids = true;
  else if (is(key, "drop")) cupti->drop_every = every();
  else if (is(key, "zero-times")) cupti->zero_every = every();
  else if (is(key, "extra-kinds")) cupti->extra_every = every();
  else if (is(key, "unknown-kinds")) cupti->unknown_every = every();
  else if (is(key, "completion-delay")) cupti->completion_delay_ns = milliseconds(0, 60000);
  else if (is(key, "orderly")) {
    cupti->shuffle = false;
    cupti->late_every = cupti->extra_every = 0;
  } else if (is(key, "late")) {
    cupti->late_every = every();
    cupti->late_ns = milliseconds(0, 60000);
  } else if (is(key, "clock")) {
    cupti->clock_offset_s = number("OFFSET_SECONDS", -1e9, 1e9);
    cupti->clock_drift_ppm = number("DRIFT_PPM", -1e5, 1e5);
  } else if (is(key, "clock-step")) {
    cupti->clock_step_at_ns = seconds();
    cupti->clock_step_s = number("STEP_SECONDS", -1e6, 1e6);
  } else reject("unknown line 'cupti %s'", key);
}

static void read_nvml(struct nvml_spec *nvml) {
  char *key = word("the word after 'nvml'");
  if (is(key, "absent")) nvml->absent = true;
  else if (is(key, "error")) nvml->init_error = whole("CODE", 1, 999);
  else if (is(key, "architecture")) nvml->architecture = whole("NUMBER", 2, 99);
  else if (is(key, "tick")) nvml->tick_ns = milliseconds(1, 10000);
  else if (is(key, "window")) nvml->window_ns = milliseconds(0.1, 10000);
  else if (is(key, "lag")) nvml->lag_ns = milliseconds(0, 4000);
  else if (is(key, "average")) nvml->average_ns = milliseconds(1, 4000);
  else if (is(key, "noise")) nvml->noise = number("PERCENT", 0, 100) / 100;
  else if (is(key, "no-counter")) nvml->no_counter = true;
  else if (is(key, "no-instant")) nvml->no_instant = true;
  else if (is(key, "counter-scale")) nvml->counter_scale = number("FACTOR", 0, 100);
  else if (is(key, "counter-reset")) nvml->reset_ns = seconds();
  else if (is(key, "fail")) nvml->fail_ns = seconds();
  else if (is(key, "flaky")) nvml->flaky_every = every();
  else if (is(key, "throttle")) nvml->throttle_ns = seconds();
  else if (is(key, "throttle-swing")) nvml->swing_ns = milliseconds(1, 60000), nvml->swing_mhz = whole("MHZ", 1, 1e4);
  else reject("unknown line 'nvml %s'", key);
}

static void read_line(const char *key) {
  if (is(key, "kernel")) read_kernel();
  else if (is(key, "kernel-resources")) read_resources();
  else if (is(key, "kernel-waves")) read_kernel_name()->per_wave = true;
  else if (is(key, "global")) read_global();
  else if (is(key, "copy")) read_transfer(&scenario.copy);
  else if (is(key, "fill")) read_transfer(&scenario.fill);
  else if (is(key, "throttled-kernels")) scenario.throttled_slowdown = number("FACTOR", 1, 1000);
  else if (is(key, "pageable")) scenario.pageable_slowdown = number("FACTOR", 1, 1000);
  else if (is(key, "cupti")) read_cupti(&scenario.cupti);
  else if (is(key, "nvml")) read_nvml(&scenario.nvml);
  else if (is(key, "idle")) scenario.idle_watts = watts();
  else if (is(key, "devices")) scenario.devices = whole("COUNT", 0, MAX_DEVICES);
  else if (is(key, "queue")) scenario.queue_depth = whole("DEPTH", 1, 1e7);
  else if (is(key, "memory")) scenario.memory_bytes = (uint64_t)whole("GIB", 1, 1024) << 30;
  else if (is(key, "context-memory")) scenario.context_bytes = (uint64_t)whole("MIB", 0, 1024) << 20;
  else if (is(key, "seed")) scenario.seed = whole("SEED", 0, 1e15);
  else if (is(key, "cuda")) scenario.cuda_major = whole("MAJOR", 12, 13);
  else if (is(key, "driver-version")) scenario.driver_version = whole("VERSION", 1000, 99999);
  else if (is(key, "stale-events-crash")) scenario.stale_events_crash = true;
  else if (is(key, "mig")) scenario.mig = true;
  else if (is(key, "virtualization")) scenario.virtualization = one_of("none", "pass-through", "vgpu");
  else if (is(key, "other-process")) {
    scenario.other_process = true;
    scenario.other_watts = watts();
  } else reject("unknown line '%s'", key);

  char *extra = next_word();
  if (extra) reject("unexpected '%s' at the end of the line", extra);
}

void scenario_read(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) {
    fprintf(stderr, "%s: %s\n", path, strerror(errno));
    _exit(2);
  }
  input.path = path;
  input.numbers = newlocale(LC_ALL_MASK, "C", NULL);  // the JVM sets the locale, which may want decimal commas
  char *line = NULL;
  size_t capacity = 0;
  for (input.line = 1; getline(&line, &capacity, file) >= 0; input.line++) {
    line[strcspn(line, "#")] = '\0';
    input.rest = line;
    char *key = next_word();
    if (key) read_line(key);
  }
  if (ferror(file)) reject("%s", strerror(errno));
  free(line);
  freelocale(input.numbers);
  fclose(file);
}

struct kernel_spec scenario_kernel(const char *name) {
  for (struct kernel_spec *kernel = scenario.kernels; kernel; kernel = kernel->next) {
    if (is(kernel->name, name)) return *kernel;
  }
  return (struct kernel_spec){.ns = 10000, .watts = 300, .registers = 32, .shared_bytes = 256};
}

struct global_spec scenario_global(const char *name) {
  for (struct global_spec *global = scenario.globals; global; global = global->next) {
    if (is(global->name, name)) return *global;
  }
  return (struct global_spec){.bytes = 4096, .memory = GLOBAL_DEVICE};
}
