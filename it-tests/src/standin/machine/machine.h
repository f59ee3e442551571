// The simulated hardware, which the stand-in driver, CUPTI and NVML share. Times are CLOCK_MONOTONIC nanoseconds.
// A "board" is a physical device; its index is the CUDA ordinal only while CUDA_VISIBLE_DEVICES is unset.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "scenario.h"

static inline uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t sooner(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline bool is_turn(uint64_t number, uint64_t every) { return every && number % every == 0; }

// machine.c

uint64_t machine_now(void);
uint64_t machine_boot_time(void);
uint64_t machine_cupti_time(uint64_t time);
void machine_sleep_until(uint64_t time);
void machine_wait_until(uint64_t time);
__attribute__((noreturn, format(printf, 1, 2))) void machine_abort(const char *format, ...);

// board.c

#define BOARD_MEMORY scenario.memory_bytes
enum { OTHER_PROCESS_BYTES = 1 << 30 };
enum { BOARD_MULTIPROCESSORS = 132, BOARD_MAJOR = 9, BOARD_MINOR = 0, BOARD_CLOCK_MHZ = 1980 };
enum { THROTTLED_CLOCK_MHZ = 1200 };
enum { BOARD_GPU_INSTANCE = 2, BOARD_COMPUTE_INSTANCE = 1 };  // under MIG

struct board {
  int index;
  char name[32];
  char uuid[16], mig_uuid[16];
  unsigned pci_bus;
  atomic_int contexts;
  atomic_ullong allocated;
  uint64_t most_allocated;
};

extern struct board boards[MAX_DEVICES];
extern atomic_bool board_driver_started;

void board_create_all(void);
int board_visible_count(void);
// Hidden boards take the ordinals after the visible ones.
struct board *board_at_ordinal(int ordinal);
bool board_has_pci_address(const struct board *board, const char *address);
// Of this process, with what its contexts take.
uint64_t board_own_bytes(const struct board *board);
uint64_t board_free_bytes(const struct board *board);
// Notes 1 or -1 buffers of a kind, as the ledger spells it. Needs the driver's lock.
void board_hold(struct board *board, const char *kind, uint64_t bytes, int buffers);

// ledger.c

// The true cost of one operation name on one board. Guarded by the timeline's lock.
// The core clock at this moment if the boards are throttled, and else 0.
int machine_throttled_mhz(void);

struct account {
  int board;
  const char *kind, *name;
  double watts, joules;
  uint64_t count, ns, bytes;
  struct account *next;
};

struct tallies {
  atomic_long events_created, events_live, events_orphaned, events_captured, stale_event_uses;
  atomic_long streams_created, streams_live;
  atomic_long captures_invalidated, records_dropped, records_zeroed, records_unfinished, records_of_polling;
};

extern struct tallies ledger_tallies;

struct account *ledger_account(int board, const char *kind, const char *name, double watts);
void ledger_hold(int board, const char *kind, uint64_t bytes, int buffers);

// timeline.c

struct span {
  uint64_t start, end;
  bool queue_full;
};

struct board_totals {
  double joules, idle_joules, other_joules;
  uint64_t elapsed_ns, busy_ns;
};

struct span timeline_submit(struct account *account, uint64_t not_before, uint64_t ns, uint64_t bytes);
void timeline_wait_for_room(int board);
// Runs all that is queued to its end, without waiting.
struct board_totals timeline_finish(int board);
struct reading timeline_read_sensor(int board);

// sensor.c, guarded by the timeline's lock

struct reading {
  double counter_joules, instant_watts, average_watts, busy_share;
};

uint64_t sensor_next_sample_time(int board);
void sensor_sample(int board, const struct board_totals *totals);
struct reading sensor_read(int board, uint64_t now);
