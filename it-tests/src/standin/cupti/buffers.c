// Fills the client's buffers. A new one is requested by whichever thread needs it, usually inside a CUDA call.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "activity.h"

enum { FIRST_API_THAT_SURVIVES_NULL = 27, KIND_FROM_THE_FUTURE = 9999 };

// The buffer that one thread, or every thread, is filling.
struct slot {
  pthread_t thread;
  struct buffer *buffer;
  size_t max_records;
  struct slot *next;
};

struct late_record {
  uint8_t bytes[LARGEST_RECORD];
  size_t size;
  struct timing timing;
  uint64_t due;
  struct late_record *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic CUpti_BuffersCallbackRequestFunc request;
static struct slot *slots;
static struct late_record *oldest_late, *newest_late;
static uint64_t records;
static atomic_size_t dropped;

bool buffers_have_client(void) { return request; }

void buffers_count_drop(void) {
  dropped++;
  ledger_tallies.records_dropped++;
}

static struct slot *own_slot(void) {
  struct slot *slot = slots;
  while (slot && control_wants_buffer_per_thread() && !pthread_equal(slot->thread, pthread_self())) slot = slot->next;
  if (slot) return slot;
  slot = malloc(sizeof *slot);
  *slot = (struct slot){pthread_self(), .next = slots};
  return slots = slot;
}

static void open_buffer(struct slot *slot) {
  struct buffer buffer = {0};
  slot->max_records = 0;
  request(&buffer.bytes, &buffer.size, &slot->max_records);
  if (!buffer.bytes) {
    if (CUPTI_API_VERSION < FIRST_API_THAT_SURVIVES_NULL) machine_abort("a NULL buffer, which can crash this CUPTI");
    return;
  }
  if ((uintptr_t)buffer.bytes % 8) machine_abort("a CUPTI buffer is not aligned to 8 bytes");
  slot->buffer = malloc(sizeof buffer);
  *slot->buffer = buffer;
}

static void close_buffer(struct slot *slot) {
  delivery_add(slot->buffer);
  slot->buffer = NULL;
}

static bool has_room(const struct slot *slot, size_t size) {
  const struct buffer *buffer = slot->buffer;
  return buffer && size <= buffer->size - buffer->used && (!slot->max_records || buffer->count < slot->max_records);
}

static void write_record(const void *record, size_t size, struct timing timing) {
  struct slot *slot = own_slot();
  if (slot->buffer && !has_room(slot, size)) close_buffer(slot);
  if (!slot->buffer) open_buffer(slot);
  if (!has_room(slot, size)) {
    buffers_count_drop();
    return;
  }
  struct buffer *buffer = slot->buffer;
  if (buffer->count == buffer->capacity) {
    buffer->capacity = 2 * buffer->capacity + 256;
    buffer->entries = reallocarray(buffer->entries, buffer->capacity, sizeof *buffer->entries);
    if (!buffer->entries) machine_abort("out of memory");
  }
  buffer->entries[buffer->count++] = (struct entry){buffer->used, size, timing};
  memcpy(buffer->bytes + buffer->used, record, size);
  buffer->used += size;
  buffer->complete_at = later(buffer->complete_at, timing.end);
}

static void hold_back(const void *record, size_t size, struct timing timing) {
  struct late_record *late = malloc(sizeof *late);
  *late = (struct late_record){.size = size, .timing = timing, .due = machine_now() + scenario.cupti.late_ns};
  memcpy(late->bytes, record, size);
  if (oldest_late) newest_late->next = late;
  else oldest_late = late;
  newest_late = late;
}

static void write_late_records(uint64_t due_by) {
  while (oldest_late && oldest_late->due <= due_by) {
    struct late_record *late = oldest_late;
    oldest_late = late->next;
    write_record(late->bytes, late->size, late->timing);
    free(late);
  }
}

static void write_unrequested(CUpti_ActivityKind kind) {
  CUpti_ActivityEnvironment record = {.kind = kind, .environmentKind = CUPTI_ACTIVITY_ENVIRONMENT_TEMPERATURE};
  write_record(&record, sizeof record, (struct timing){0});
}

void buffers_add(const void *record, size_t size, struct timing timing) {
  if (!request) return;
  pthread_mutex_lock(&lock);
  records++;
  if (is_turn(records, scenario.cupti.late_every)) {
    write_late_records(machine_now());
    hold_back(record, size, timing);
  } else {
    write_record(record, size, timing);
  }
  if (is_turn(records, scenario.cupti.extra_every)) write_unrequested(CUPTI_ACTIVITY_KIND_ENVIRONMENT);
  if (is_turn(records, scenario.cupti.unknown_every)) write_unrequested((CUpti_ActivityKind)KIND_FROM_THE_FUTURE);
  pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  if (!on_request || !on_complete) return CUPTI_ERROR_INVALID_PARAMETER;
  delivery_start(on_complete);
  request = on_request;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  if (control_availability()) return control_availability();
  if (!request) return CUPTI_ERROR_INVALID_OPERATION;
  bool forced = flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
  pthread_mutex_lock(&lock);
  uint64_t due_by = forced ? UINT64_MAX : machine_now();
  write_late_records(due_by);
  for (struct slot **link = &slots, *slot; (slot = *link);) {
    if (slot->buffer && slot->buffer->complete_at > due_by) {
      link = &slot->next;
      continue;
    }
    if (slot->buffer) close_buffer(slot);
    *link = slot->next;
    free(slot);
  }
  pthread_mutex_unlock(&lock);
  delivery_flush(forced);
  return CUPTI_SUCCESS;
}

// The period covers only full buffers, and those are delivered as soon as they are complete anyway.
CUptiResult cuptiActivityFlushPeriod(uint32_t milliseconds) { return control_availability(); }

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
  if (!count) return CUPTI_ERROR_INVALID_PARAMETER;
  *count = atomic_exchange(&dropped, 0);
  return CUPTI_SUCCESS;
}
