/*
 * The ranges that native code opens. They stay here until a GPU call or the timeline needs them, so
 * that a flood of them costs little. NativeRanges.java is the other side.
 */
#ifndef GPUAGENT_RANGES_H
#define GPUAGENT_RANGES_H

#include "message.h"

/* UTF-8. A range without a name only keeps pushes and pops in step. */
struct range_name {
  uint32_t length;
  char text[204];
};

/* The option of the latest recording. */
extern int ranges_are_wanted;
/* Unless they are, the functions below do nothing. */
int ranges_are_recorded(void);

/* Each domain has a stack of its own on each thread. */
void ranges_push(word domain, const struct range_name *name);
void ranges_pop(word domain);
/* One that any thread may end. It holds the work of the thread that starts it. 0 is no id. */
uint64_t ranges_start(const struct range_name *name);
void ranges_end(uint64_t id);

/* Adds the calling thread's open ranges to its call, within those of a waiter's jvm_thread. */
void ranges_note(struct message *call, word waiter);

#endif
