/* What the hooks of OpenCL share. */
#ifndef GPUAGENT_CL_H
#define GPUAGENT_CL_H

#include "mailbox.h"

enum { MAX_ARGUMENTS = 14, HOOKS = 96 };

#define EIGHT(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3) X(n, 4) X(n, 5) X(n, 6) X(n, 7)

/* Positions in a signature's details. ClFunction.java has the same. */
enum { ROLE, SLOT, ARITY, RETURNS };

/* ClFunction.java has the same. */
enum role {
  RECORD,
  ENQUEUE,
  TRANSFER,
  WAIT_FOR_EVENTS,
  FINISH_QUEUE,
  CREATE_QUEUE_FROM_MASK,
  CREATE_QUEUE_FROM_LIST,
  COUNT_RETAIN,
  COUNT_RELEASE,
  QUEUE_INFO,
  EVENT_INFO,
  EVENT_TIMES,
  FIND_EXTENSION,
  CREATE_COMMANDS,
  ADD_KERNEL,
  FINALIZE_COMMANDS,
  RETAIN_COMMANDS,
  RELEASE_COMMANDS,
  RUN_COMMANDS,
  FORWARD,
  SET_ARGUMENT,
  RELEASE_KERNEL
};

/* By hook. */
extern struct signature cl_signatures[HOOKS];

/* Positions in cl_icd_dispatch of CL/cl_icd.h. */
enum slot {
  GET_DEVICE_INFO = 3,
  CREATE_QUEUE = 9,
  RELEASE_QUEUE = 11,
  GET_QUEUE_INFO = 12,
  CREATE_BUFFER = 14,
  RELEASE_MEMORY = 18,
  GET_MEMORY_INFO = 20,
  GET_PROGRAM_INFO = 32,
  GET_KERNEL_INFO = 39,
  GET_WORK_GROUP_INFO = 40,
  GET_EVENT_INFO = 42,
  RETAIN_EVENT = 43,
  RELEASE_EVENT = 44,
  GET_EVENT_TIMES = 45,
  FLUSH = 46,
  FINISH = 47,
  ENQUEUE_FILL = 102,
  ENQUEUE_MARKER = 105,
  ENQUEUE_BARRIER = 106,
  SLOTS = 149
};

/* In cl_tables.c. Calls what lies below the hooks, for the driver that has made the object. */
word cl_forward(word object, int slot, const word arguments[MAX_ARGUMENTS]);
#define CL(slot, object, ...)                                                                      \
  cl_forward(object, slot, (const word[MAX_ARGUMENTS]){object, __VA_ARGS__})
#define CL_WORKS(...) ((int32_t)CL(__VA_ARGS__) == 0)
/* The device that this one is a part of, or itself. */
word cl_root_device(word device);

/* In cl_calls.c: every hook leads here, and with itself every stub of a described function. */
struct stub;
word cl_call(const struct signature *signature, struct stub *stub, word *arguments);

/* In cl_stubs.c. What the program gets in place of a function that no table holds. */
word cl_stub_for(const char *name, word function);
word cl_pass_stub(const struct stub *stub, const word arguments[MAX_ARGUMENTS]);
/* Has Java say that a call's work is not recorded. */
void cl_miss_call(struct stub *stub);
/* Takes an event that was waited for, which may show work through a pointer that is no stub. */
void cl_check_event(word event);
void cl_reset_stubs(void);

/* In cl_api.c. Wakes Java, and waits for the hooks where this thread may. */
void cl_ask_for_hooks(void);

/* In cl_command_buffers.c. These two surround each call of a stub, recorded or not. */
void cl_before_buffer_call(int role, const word *arguments);
void cl_after_buffer_call(int role, const word *arguments, word result);
/* Makes the call. The message gets a reference to the event that ends the run. */
word cl_run_buffer(const struct ticket *ticket, struct stub *stub, const word *given,
                   struct message *message);

/* A command on its way. */
struct route {
  /* Enqueue.java reads this. */
  struct told {
    word queue, device, properties, can_be_timed;
    /*
     * With a shadow queue, the events for which the command and then the program's queue wait. Java
     * must hold them until they are over.
     */
    word gate, rejoined;
  } told;
  /* The queue, if the command runs on its shadow. */
  struct queue *shadowed;
  word *wait_list;
};

/* In cl_queues.c. */
enum { QUEUE_CONTEXT = 0x1090, PROPERTIES = 0x1093, OUT_OF_ORDER = 1, READ_WRITE = 1 };
word cl_ask(int slot, word object, word name);
word cl_create_queue(int slot, int takes_list, const word *arguments);
/* Tells whether the last one went. */
int cl_count_reference(word queue, int change);
word cl_queue_info(int slot, const word *arguments);
word cl_event_info(int slot, const word *arguments);
word cl_event_times(int slot, const word *arguments);
/* Precedes an enqueue, whose arguments it may change. Tells whether its event will have times. */
int cl_begin_command(struct route *route, word *arguments, int wait_count_at, int may_use_shadow);
/* Follows it. The event is 0 if it failed. */
void cl_end_command(struct route *route, word event);
/* Precedes a clFinish. */
void cl_await_calls_under_way(word queue);
void cl_forget_queues(void);

#endif
