/* What the OpenCL half of the native door shares. */
#ifndef GPUAGENT_CL_H
#define GPUAGENT_CL_H

#include "mailbox.h"

/* Positions in cl_icd_dispatch of CL/cl_icd.h. */
enum slot {
  GET_DEVICE_INFO = 3,
  CREATE_QUEUE = 9,
  RELEASE_QUEUE = 11,
  GET_QUEUE_INFO = 12,
  CREATE_BUFFER = 14,
  RELEASE_MEMORY = 18,
  GET_EVENT_INFO = 42,
  RETAIN_EVENT = 43,
  FLUSH = 46,
  FINISH = 47,
  ENQUEUE_FILL = 102,
  ENQUEUE_MARKER = 105,
  ENQUEUE_BARRIER = 106,
  SLOTS = 149
};

/* In cl_tables.c. Calls what lies below the door, for the driver that has made the object. */
word cl_forward(word object, int slot, const word arguments[MAX_ARGUMENTS]);
#define CL(slot, object, ...)                                                                      \
  cl_forward(object, slot, (const word[MAX_ARGUMENTS]){object, __VA_ARGS__})
#define CL_WORKS(...) ((int32_t)CL(__VA_ARGS__) == 0)
/* The device that this one is a part of, or itself. */
word cl_root_device(word device);

/* In cl_calls.c: every hook leads here. */
word cl_call(uint32_t shape, word *arguments);

/* A command on its way. Its first four words go to Java. */
struct route {
  word device, properties;
  /* The events of a detour, which Java must hold until they are over. */
  word fence, rejoined;
  struct queue *detour;
  word *wait_list;
};

/* In cl_queues.c. */
word cl_create_queue(int slot, int takes_list, const word *arguments);
void cl_count_reference(word queue, int change);
word cl_queue_info(int slot, const word *arguments);
word cl_event_info(int slot, const word *arguments);
word cl_event_times(int slot, const word *arguments);
/* Precedes an enqueue, whose arguments it may change. Tells whether its event will have times. */
int cl_begin_command(struct route *route, word *arguments, int wait_count_at);
/* Follows it. The event is 0 if it failed. */
void cl_end_command(struct route *route, word event);
/* Precedes a clFinish. */
void cl_await_calls_under_way(word queue);
void cl_forget_queues(void);

#endif
