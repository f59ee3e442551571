/* Who makes a call. */
#ifndef GPUAGENT_CALLER_H
#define GPUAGENT_CALLER_H

#include "message.h"

enum { MAX_NAME = 128 };

/* A thread's NAME_MESSAGE. Its status is the length in chars, or below 0 that of a name in UTF-8. */
struct identity {
  struct header header;
  uint16_t name[MAX_NAME];
  int32_t bytes;
};

/* Fills in the calling thread, and gives its NAME_MESSAGE. */
const struct header *caller_note_thread(struct message *message);
/* The same, with its stack and its native ranges, or those of the Java thread that waits for it. */
const struct header *caller_note(struct message *message, uint32_t epoch);
/* For a thread that has no name in Java. The id is the system's, or a part of a pthread_t. */
void caller_name_thread(uint32_t id, const char *name, uint32_t bytes);

/* By its name, as another thread's variables cannot be read. */
int caller_is_agents_thread(word env, word thread);
/* Describes another thread, and gives a key to its stack, which is marked as inferred. */
uint64_t caller_describe(word env, word thread, uint32_t epoch, struct identity *other);
/* 0 if it has been forgotten. */
uint32_t caller_stack_number(uint64_t hash);

#endif
