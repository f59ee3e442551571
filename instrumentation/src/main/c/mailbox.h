/* How a hook tells Java of a call: a message, which a thread of the agent's reads later. */
#ifndef GPUAGENT_MAILBOX_H
#define GPUAGENT_MAILBOX_H

#include "batch.h"

/* The APIs whose calls on this thread bytecode interception is recording, by signature.claim. */
enum { OWN_THREAD = 1 };
extern __thread uint32_t claimed;

/* A call that is being recorded. */
struct ticket {
  const struct signature *signature;
  uint32_t epoch, generation;
  /* The reader stands still, so that only calls which are alike to others can be kept for long. */
  int reader_is_stuck;
};

/* Tells recordings apart. 0 while there is none, and in a forked child. */
uint32_t mailbox_epoch(void);
/* Precedes a call, and may pause. If it is to be recorded, mailbox_send must follow. */
int mailbox_admit(struct ticket *ticket, const struct signature *signature);
/* Whether a handle of the call is likely to be kept. */
int mailbox_has_room(const struct ticket *ticket);
/* Adds the caller, and counts the call in any case. Tells whether its handle is kept. */
int mailbox_send(const struct ticket *ticket, struct message *message, work_timer *timer);
/* Follows it, for a failure that the program may not survive: waits until Java has read it. */
void mailbox_await_reader(const struct header *call);

/* For a message that is no call. */
int mailbox_post(uint32_t epoch, const struct header *message);
/* For one that may be left out, so that calls keep their room. Adds the thread. */
int mailbox_offer(uint32_t epoch, struct message *message);
/* Changes when that thread's Java ranges do. */
uint32_t mailbox_context_version(int64_t thread);
uint32_t mailbox_longest_message(void);
void mailbox_wake_reader(void);

#endif
