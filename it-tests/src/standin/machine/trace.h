// How the driver and the libraries on top of it tell the stand-in CUPTI, if it is loaded, what they do.
#pragma once

#include <cupti.h>

#include "machine.h"

// The outermost API call on a thread. Calls nested in it share its correlation id and get no record.
struct api_call {
  CUpti_ActivityKind kind;
  uint32_t cbid, correlation;
  uint64_t start;
};

struct place {
  uint32_t device, context, stream;
};

struct copy_side {
  void *address;
  size_t pitch;
  CUpti_ActivityMemoryKind kind;
  struct place place;
};

struct work {
  enum { WORK_KERNEL, WORK_COPY, WORK_FILL } type;
  struct account *account;
  uint64_t ns, bytes;
  uint64_t rows;  // of a copy or fill, each with an equal share of the bytes
  bool async;
  union {
    struct {
      unsigned grid[3], block[3], shared_bytes;
      unsigned registers, static_shared_bytes;
    } kernel;
    struct {
      struct copy_side from, to;
      CUpti_ActivityMemcpyKind direction;
    } copy;
    struct {
      void *address;
      size_t pitch;
      CUpti_ActivityMemoryKind kind;
      uint32_t value, width;
    } fill;
  };
  uint32_t graph;
  uint64_t graph_node;
};

struct memory_change {
  CUpti_ActivityMemoryOperationType operation;
  CUpti_ActivityMemoryKind kind;
  uint64_t address, bytes;
  struct place place;
  bool async;
};

struct synchronization {
  CUpti_ActivitySynchronizationType type;
  struct place place;
  uint32_t event;
  uint64_t start, end;
  bool unfinished_query;
};

struct tracer {
  void (*driver_started)(void);
  void (*context_started)(struct place);
  void (*call_ended)(const struct api_call *, int result);
  void (*work_queued)(const struct api_call *, const struct work *, struct place, struct span);
  void (*memory_changed)(const struct api_call *, const struct memory_change *);
  void (*synchronized)(const struct api_call *, const struct synchronization *);
};

void trace_install(const struct tracer *tracer);
uint32_t trace_new_correlation(void);

// Hears of nested calls too. The result is NULL on the way in.
typedef void call_listener(const struct api_call *call, const void *parameters, const int *result);
void trace_listen(call_listener *listener);

// The parameters are those of generated_cuda_meta.h, or NULL where the agent reads none.
void trace_enter(CUpti_ActivityKind kind, uint32_t cbid, const void *parameters);
int trace_leave(int result);

void trace_driver_started(void);
// A context's place names its legacy stream.
void trace_context_started(struct place place);
void trace_context_ended(uint32_t context);
void trace_replay_live_contexts(void);
void trace_work(const struct work *work, struct place place, struct span span);
void trace_memory(const struct memory_change *change);
void trace_synchronization(const struct synchronization *synchronization);
