/*
 * The messages that Java takes at one time, in a fixed room. The fuller it is, the less it keeps of
 * a call:
 *
 * 1. the whole message, in the first half;
 * 2. a repeat, which is the times, handle and thread of a call that is alike to an earlier message;
 * 3. a share in that message's sums;
 * 4. a count by function and stack alone.
 *
 * Nothing here takes a lock or calls out.
 */
#ifndef GPUAGENT_BATCH_H
#define GPUAGENT_BATCH_H

#include "message.h"

enum { UNFINISHED = -1, NO_TIME = -2 };

/* Gives the nanoseconds of a call's work, and lets go of its handle unless that is UNFINISHED. */
typedef int64_t work_timer(word handle);

/* Of the calls that are alike to a message, and have no place of their own. Replay.java reads it. */
struct sums {
  int64_t count, timed, host_ns, device_ns, first_ns, last_ns, has_other_threads;
  /* 0 for a call without work. */
  work_timer *timer;
};

struct repeat {
  /* The offsets of the alike message, and of the message that came next. */
  uint32_t of, before;
  int64_t start_ns, end_ns;
  word handle;
  int64_t thread;
  uint64_t name_hash;
};

struct batch;

enum { FULL_PRESSURE = 1024 };

struct batch *batch_clear(void *memory, uint32_t bytes);
/* 0 up to the half, and FULL_PRESSURE when calls would soon go into sums. */
int32_t batch_pressure(const struct batch *batch);
int batch_is_worth_reading(const struct batch *batch, int for_anything);
/* Whether it can keep any one call with its handle. */
int batch_has_room(const struct batch *batch);
uint32_t batch_longest_message(const struct batch *batch);

/* These three tell whether there was room. The first is for messages that are no calls. */
int batch_add(struct batch *batch, const struct header *message);
int batch_add_call(struct batch *batch, const struct header *call, int may_repeat,
                   work_timer *timer);
/* Keeps no handle. */
int batch_count_call(struct batch *batch, const struct header *call);

/* Takes out the oldest repeat, and gives its sums; 0 if there is none. The next must follow. */
const struct sums *batch_borrow_repeat(struct batch *batch, struct repeat *repeat);
/* Adds it to its sums, or puts it back if it is UNFINISHED. */
void batch_return_repeat(struct batch *batch, const struct repeat *repeat, int64_t device_ns);
int batch_has_borrowers(const struct batch *batch);

/* Reads it as whole messages in the order of the calls. Gives the next one's offset, or 0. */
uint32_t batch_next(struct batch *batch);

#endif
