// The power sensor: once a tick it takes the mean of a window that ends with the tick, and shows it after a lag.
#include <math.h>
#include <stdlib.h>

#include "machine.h"

// A real counter runs from driver load, so it is far from zero. In millijoules this one needs more than 32 bits.
static const double COUNTER_AT_BOOT_JOULES = 5e6;

struct tick {
  double watts, busy_share, counter_joules;
};

struct sensor {
  uint64_t ticks;
  bool window_open;
  struct board_totals at_window_start;
  unsigned short random[3];
  struct tick history[SENSOR_HISTORY];
};

static struct sensor sensors[MAX_DEVICES];

static uint64_t window_ns(void) {
  return scenario.nvml.window_ns ? sooner(scenario.nvml.window_ns, scenario.nvml.tick_ns) : scenario.nvml.tick_ns;
}

// Tick 1 is the first to end after boot. Before it, the board was idle.
static struct tick tick_at(const struct sensor *sensor, int64_t number) {
  if (number > 0) return sensor->history[number % SENSOR_HISTORY];
  return (struct tick){.watts = scenario.idle_watts + scenario.other_watts, .counter_joules = COUNTER_AT_BOOT_JOULES};
}

static double gaussian(struct sensor *sensor, int board) {
  if (sensor->ticks == 1) {
    // Neighbouring seeds would otherwise start with nearly the same numbers.
    uint64_t mixed = (scenario.seed * MAX_DEVICES + board + 1) * 0x9e3779b97f4a7c15ull;
    for (int i = 0; i < 3; i++) sensor->random[i] = mixed >> (16 * (i + 1));
  }
  double radius = sqrt(-2 * log(1 - erand48(sensor->random)));
  return radius * cos(2 * M_PI * erand48(sensor->random));
}

uint64_t sensor_next_sample_time(int board) {
  const struct sensor *sensor = &sensors[board];
  uint64_t tick_end = machine_boot_time() + (sensor->ticks + 1) * scenario.nvml.tick_ns;
  return sensor->window_open ? tick_end : tick_end - window_ns();
}

void sensor_sample(int board, const struct board_totals *totals) {
  const struct nvml_spec *spec = &scenario.nvml;
  struct sensor *sensor = &sensors[board];
  sensor->window_open = !sensor->window_open;
  if (sensor->window_open) {
    sensor->at_window_start = *totals;
    return;
  }
  struct tick tick = tick_at(sensor, sensor->ticks++);
  double true_watts = (totals->joules - sensor->at_window_start.joules) / (window_ns() * 1e-9);
  tick.watts = fmax(0, true_watts * (1 + spec->noise * gaussian(sensor, board)));
  tick.busy_share = (double)(totals->busy_ns - sensor->at_window_start.busy_ns) / window_ns();
  if (sensor->ticks - 1 == spec->reset_ns / spec->tick_ns) tick.counter_joules = 0;
  tick.counter_joules += tick.watts * spec->tick_ns * 1e-9 * spec->counter_scale;
  sensor->history[sensor->ticks % SENSOR_HISTORY] = tick;
}

struct reading sensor_read(int board, uint64_t now) {
  const struct nvml_spec *spec = &scenario.nvml;
  const struct sensor *sensor = &sensors[board];
  int64_t shown = (int64_t)(now - machine_boot_time() - spec->lag_ns) / (int64_t)spec->tick_ns;
  struct tick tick = tick_at(sensor, shown);
  struct reading reading = {
      .counter_joules = tick.counter_joules, .instant_watts = tick.watts, .busy_share = tick.busy_share};
  int64_t averaged = later(1, spec->average_ns / spec->tick_ns);
  for (int64_t i = 0; i < averaged; i++) reading.average_watts += tick_at(sensor, shown - i).watts / averaged;
  return reading;
}
