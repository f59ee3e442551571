/* Reads many OpenCL events in one call from Java. EventBatch.java has the same layout. */
#include "library.h"

enum { SUCCESS = 0, COMPLETE = 0, EVENT_STATUS = 0x11D3, PROFILING_QUEUED = 0x1280, STAMPS = 4 };

typedef int32_t (*query)(void *event, uint32_t name, size_t room, void *value, size_t *size);

struct batch {
  query get_event_info;
  query get_profiling_info;
  int32_t (*release_event)(void *event);
  struct entry {
    void *event;
    /* Positive while the command is unfinished, and negative if it failed. */
    int64_t status;
    /* Queued, submitted, started and ended; 0 where the driver has none. */
    uint64_t stamps[STAMPS];
  } entries[];
};

static void read_stamps(const struct batch *batch, struct entry *entry) {
  for (uint32_t i = 0; i < STAMPS; i++) {
    uint64_t *stamp = &entry->stamps[i];
    if (batch->get_profiling_info(entry->event, PROFILING_QUEUED + i, sizeof *stamp, stamp, 0) !=
        SUCCESS) {
      *stamp = 0;
    }
  }
}

/* Returns how many it read: all, or with until_unfinished, those before the first unfinished one. */
EXPORT int32_t gpuagent_read_events(struct batch *batch, int32_t count, int32_t until_unfinished) {
  for (int32_t i = 0; i < count; i++) {
    struct entry *entry = &batch->entries[i];
    int32_t status = 0;
    int32_t result = batch->get_event_info(entry->event, EVENT_STATUS, sizeof status, &status, 0);
    entry->status = result == SUCCESS ? status : result;
    if (entry->status == COMPLETE) {
      read_stamps(batch, entry);
    }
    if (entry->status > COMPLETE && until_unfinished) {
      return i;
    }
  }
  return count;
}

/* Releases those of the first events that were over when they were read. */
EXPORT void gpuagent_release_events(const struct batch *batch, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    if (batch->entries[i].status <= COMPLETE) {
      batch->release_event(batch->entries[i].event);
    }
  }
}
