/* The Java thread that waits inside a framework while the framework's own thread makes a call. */
#ifndef GPUAGENT_WAITERS_H
#define GPUAGENT_WAITERS_H

#include "message.h"

/* Precedes a recording. */
void waiters_prepare(void);
/* Names the framework. If exactly one waits, it gives the call its stack, and its jvm_thread. */
word waiters_note(struct message *call, uint32_t epoch);

#endif
