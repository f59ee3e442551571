// CUPTI's worker thread, which returns closed buffers to the client.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "activity.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic CUpti_BuffersCallbackCompleteFunc complete;
static pthread_t worker;
static struct buffer *waiting;
static uint64_t delivering = UINT64_MAX;  // when the buffer in the worker's hands became complete

// What a forced flush cuts short never gets its times.
static void blank_unfinished(struct buffer *buffer) {
  for (size_t i = 0; i < buffer->count; i++) {
    const struct entry *entry = &buffer->entries[i];
    if (entry->timing.end <= buffer->forced_at) continue;
    uint64_t *times = (uint64_t *)(buffer->bytes + entry->offset + entry->timing.offset);
    if (entry->timing.start > buffer->forced_at) times[0] = 0;
    times[1] = 0;
    ledger_tallies.records_unfinished++;
  }
}

static void shuffle(struct buffer *buffer) {
  static unsigned buffers;
  unsigned seed = scenario.seed + buffers++;
  uint8_t *original = malloc(buffer->used), *next = buffer->bytes;
  if (!original) machine_abort("out of memory");
  memcpy(original, buffer->bytes, buffer->used);
  for (size_t left = buffer->count; left > 0; left--) {
    struct entry *chosen = &buffer->entries[rand_r(&seed) % left];
    next = mempcpy(next, original + chosen->offset, chosen->size);
    *chosen = buffer->entries[left - 1];
  }
  free(original);
}

static void deliver(struct buffer *buffer) {
  if (buffer->forced_at) blank_unfinished(buffer);
  if (scenario.cupti.shuffle && buffer->used) shuffle(buffer);
  machine_sleep_until(buffer->complete_at + scenario.cupti.completion_delay_ns);
  complete(NULL, 0, buffer->bytes, buffer->size, buffer->used);
  free(buffer->entries);
  free(buffer);
}

static struct buffer **first_to_complete(void) {
  struct buffer **first = &waiting;
  for (struct buffer **link = &waiting; *link; link = &(*link)->next) {
    if ((*link)->complete_at <= (*first)->complete_at) first = link;  // the list has the newest first
  }
  return first;
}

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    struct buffer **link = first_to_complete(), *buffer = *link;
    if (!buffer) {
      pthread_cond_wait(&changed, &lock);
    } else if (buffer->complete_at > machine_now()) {
      struct timespec until = {buffer->complete_at / 1000000000, buffer->complete_at % 1000000000};
      pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until);
    } else {
      *link = buffer->next;
      delivering = buffer->complete_at;
      pthread_mutex_unlock(&lock);
      deliver(buffer);
      pthread_mutex_lock(&lock);
      delivering = UINT64_MAX;
      pthread_cond_broadcast(&changed);
    }
  }
  return NULL;
}

void delivery_start(CUpti_BuffersCallbackCompleteFunc on_complete) {
  if (atomic_exchange(&complete, on_complete)) return;
  if (pthread_create(&worker, NULL, work, NULL)) machine_abort("cannot start CUPTI's worker");
  pthread_setname_np(worker, "standin-cupti");
}

void delivery_add(struct buffer *buffer) {
  pthread_mutex_lock(&lock);
  buffer->complete_at = later(buffer->complete_at, machine_now());
  buffer->next = waiting;
  waiting = buffer;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

static bool has_undelivered(uint64_t complete_by) {
  return delivering <= complete_by || (waiting && (*first_to_complete())->complete_at <= complete_by);
}

void delivery_flush(bool forced) {
  if (pthread_equal(pthread_self(), worker)) machine_abort("a flush from CUPTI's own callback, which would deadlock");
  pthread_mutex_lock(&lock);
  uint64_t now = machine_now();
  for (struct buffer *buffer = waiting; forced && buffer; buffer = buffer->next) {
    if (buffer->complete_at > now) buffer->complete_at = buffer->forced_at = now;
  }
  pthread_cond_broadcast(&changed);
  // With a delay, the buffers are meant to arrive after the flush has returned.
  while (!scenario.cupti.completion_delay_ns && has_undelivered(now)) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}
