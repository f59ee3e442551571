/* The Java thread that waits inside a framework while the framework's own thread makes a call. */
#ifndef GPUAGENT_WAITERS_H
#define GPUAGENT_WAITERS_H

#include "message.h"

/* Precedes a recording. */
void waiters_prepare(void);
/* If exactly one waits, this gives the call its stack, and gives its jvm_thread. Else 0. */
word waiters_note(struct message *call, uint32_t epoch);

#endif
