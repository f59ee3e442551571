// What each board runs and draws. Nothing runs in the background: an operation is two edges in a heap, and whoever
// next looks at the board plays the edges that have passed.
#include <pthread.h>
#include <stdlib.h>

#include "machine.h"

enum { LAUNCH_LATENCY_NS = 2000, LONGEST_QUEUE_SLEEP_NS = 1000000 };

struct edge {
  uint64_t time;
  struct account *account;
  int step;  // +1 at an operation's start, -1 at its end
};

struct timeline {
  struct edge *heap;
  size_t edges, capacity;
  uint64_t unfinished;
  int running;
  double watts_above_idle;
  // The idle energy owed by an operation that has run since boot, when those that overlap share it equally.
  double idle_share_joules;
  struct board_totals totals;
};

static struct timeline timelines[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void push(struct timeline *timeline, struct edge edge) {
  if (timeline->edges == timeline->capacity) {
    timeline->capacity = 2 * timeline->capacity + 64;
    timeline->heap = reallocarray(timeline->heap, timeline->capacity, sizeof edge);
    if (!timeline->heap) machine_abort("out of memory");
  }
  struct edge *heap = timeline->heap;
  size_t at = timeline->edges++;
  for (; at > 0 && heap[(at - 1) / 2].time > edge.time; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = edge;
}

static struct edge pop(struct timeline *timeline) {
  struct edge *heap = timeline->heap, first = heap[0], last = heap[--timeline->edges];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < timeline->edges; at = child) {
    if (child + 1 < timeline->edges && heap[child + 1].time < heap[child].time) child++;
    if (heap[child].time >= last.time) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return first;
}

static uint64_t played_until(const struct timeline *timeline) {
  return machine_boot_time() + timeline->totals.elapsed_ns;
}

static void draw_power(struct timeline *timeline, uint64_t until) {
  if (until <= played_until(timeline)) return;
  uint64_t ns = until - played_until(timeline);
  double seconds = ns * 1e-9, idle_joules = scenario.idle_watts * seconds;
  struct board_totals *totals = &timeline->totals;
  totals->elapsed_ns += ns;
  totals->joules += idle_joules + (timeline->watts_above_idle + scenario.other_watts) * seconds;
  totals->other_joules += scenario.other_watts * seconds;
  if (timeline->running > 0) {
    totals->busy_ns += ns;
    timeline->idle_share_joules += idle_joules / timeline->running;
  } else {
    totals->idle_joules += idle_joules;
  }
}

static void cross(struct timeline *timeline, struct edge edge) {
  timeline->running += edge.step;
  timeline->watts_above_idle += edge.step * (edge.account->watts - scenario.idle_watts);
  edge.account->joules -= edge.step * timeline->idle_share_joules;
  if (edge.step < 0) timeline->unfinished--;
}

static void play(int board, uint64_t until) {
  struct timeline *timeline = &timelines[board];
  for (;;) {
    uint64_t sample = sensor_next_sample_time(board);
    uint64_t edge = timeline->edges ? timeline->heap[0].time : UINT64_MAX;
    if (sooner(sample, edge) > until) return;
    draw_power(timeline, sooner(sample, edge));
    if (edge <= sample) cross(timeline, pop(timeline));
    else sensor_sample(board, &timeline->totals);
  }
}

struct span timeline_submit(struct account *account, uint64_t not_before, uint64_t ns, uint64_t bytes) {
  struct timeline *timeline = &timelines[account->board];
  pthread_mutex_lock(&lock);
  uint64_t now = machine_now();
  play(account->board, now);
  struct span span = {.start = later(now + LAUNCH_LATENCY_NS, not_before)};
  span.end = span.start + ns;
  span.queue_full = ++timeline->unfinished > scenario.queue_depth;
  push(timeline, (struct edge){span.start, account, +1});
  push(timeline, (struct edge){span.end, account, -1});
  account->count++;
  account->bytes += bytes;
  account->ns += machine_cupti_time(span.end) - machine_cupti_time(span.start);
  account->joules += (account->watts - scenario.idle_watts) * ns * 1e-9;
  pthread_mutex_unlock(&lock);
  return span;
}

void timeline_wait_for_room(int board) {
  struct timeline *timeline = &timelines[board];
  for (;;) {
    pthread_mutex_lock(&lock);
    uint64_t now = machine_now();
    play(board, now);
    uint64_t next_edge = timeline->unfinished > scenario.queue_depth ? timeline->heap[0].time : 0;
    pthread_mutex_unlock(&lock);
    if (!next_edge) return;
    machine_sleep_until(sooner(next_edge, now + LONGEST_QUEUE_SLEEP_NS));
  }
}

struct board_totals timeline_finish(int board) {
  struct timeline *timeline = &timelines[board];
  pthread_mutex_lock(&lock);
  uint64_t end = machine_now();
  for (size_t i = 0; i < timeline->edges; i++) end = later(end, timeline->heap[i].time);
  play(board, end);
  draw_power(timeline, end);
  struct board_totals totals = timeline->totals;
  pthread_mutex_unlock(&lock);
  return totals;
}

struct reading timeline_read_sensor(int board) {
  pthread_mutex_lock(&lock);
  uint64_t now = machine_now();
  play(board, now);
  struct reading reading = sensor_read(board, now);
  pthread_mutex_unlock(&lock);
  return reading;
}
