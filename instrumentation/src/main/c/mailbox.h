/* How a hook tells Java of a call: a message, which a thread of the agent's reads later. */
#ifndef GPUAGENT_MAILBOX_H
#define GPUAGENT_MAILBOX_H

#include "system.h"

enum { MAX_ARGUMENTS = 14, MAX_NOTES = 4, NONE = -1, RESULT = -2 };
enum { CL_SHAPES = 96, CALLBACK_IDS = 1024, SHAPES = CL_SHAPES + 2 * CALLBACK_IDS };

/* What to do around a function, and what to copy of its arguments. Signature.java has the same. */
struct shape {
  int32_t role, slot, arity, stake, event_at, status_at, gives_handle, object_in_list;
  struct note {
    enum { NO_NOTE, WORDS, COUNTED_WORDS, TEXT_HASH, INFO, INFO_HASH, INFO_DEVICE } kind;
    int32_t key, argument, detail;
  } notes[MAX_NOTES];
};

extern struct shape shapes[SHAPES];

/* Message.java has the same. */
enum { ARGUMENTS_KEY = 100, THREAD_NAME_KEY, QUEUE_KEY, STACK_SHAPE = SHAPES, CONTEXT_SHAPE };

struct header {
  uint32_t bytes, shape;
  int64_t start_ns, end_ns, thread;
  uint32_t stack, believed_stack;
  word result, handle;
  int64_t status;
};

/* Each note is its key, its length and its bytes, up to a multiple of eight. */
struct message {
  struct header header;
  uint8_t notes[1472];
};

/* The calls of this thread that the Java door is recording. */
enum { CLAIMS_OPENCL = 1, CLAIMS_CUDA = 2, OWN_THREAD = 4 };
extern __thread uint32_t claimed;

/* Tells recordings apart. 0 while there is none, and in a forked child. */
uint32_t mailbox_epoch(void);
/* Precedes a call. Gives the epoch, or 0 if it is not recorded; else mailbox_leave must follow. */
uint32_t mailbox_admit(const struct shape *shape);
void mailbox_leave(const struct shape *shape, int lost);
int mailbox_post(uint32_t epoch, const struct header *message);
void mailbox_wake_reader(void);

/* What does not fit is cut off. */
void message_note(struct message *message, int32_t key, const void *value, size_t bytes);
void message_note_hash(struct message *message, int32_t key, uint64_t seed, const uint8_t *value,
                       size_t bytes);
/* Adds the arguments, the notes on them that need no driver, and the caller; posts, and leaves. */
void message_send(struct message *message, uint32_t epoch, const word *arguments, int succeeded,
                  uint64_t seed);

/* In caller.c. */
void caller_describe(struct message *message, uint32_t epoch);

#endif
