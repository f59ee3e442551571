/*
 * The native call that another Java thread is in. That thread does not stand still, so these read
 * only its stack, which must exist, and memory that the kernel vouches for. One thread at a time.
 */
#ifndef GPUAGENT_DOWNCALL_H
#define GPUAGENT_DOWNCALL_H

#include "framework.h"

/* JNA and the FFM API can call any function. */
enum { ANY_FUNCTION = 1 };

/* Offsets beside those of hotspot.h, which taking stacks needs too. */
extern struct more_layout {
  int64_t method_size, method_flags, stack_base, os_thread, system_id;
} more;

/* Precedes the rest. False if this JVM is not laid out as they need. */
int downcall_prepare(void);
/* Takes a jvm_thread, as all here. Gives the C function of its native method, or 0 outside one. */
word downcall_function(word thread);
/* Stays the same while the thread stays in one call. Two calls with one fingerprint have one stack. */
uint64_t downcall_fingerprint(word thread);
/*
 * Whether the call's native frames point into the framework. They end at a known place only while
 * the thread is blocked, so otherwise an earlier call's leftovers may count.
 */
int downcall_reaches(word thread, const struct framework *framework, int *is_blocked);

/* Takes the system's id. 0 for a thread that runs. */
word downcall_blocked_sp(int32_t id);

#endif
