/*
 * The native calls that another Java thread is in. That thread does not stand still, so these read
 * only its stack, which must exist, and memory that the kernel vouches for. One thread at a time.
 */
#ifndef GPUAGENT_DOWNCALL_H
#define GPUAGENT_DOWNCALL_H

#include "system.h"

/* JNA and the FFM API can call any function. */
enum { ANY_FUNCTION = 1 };

struct downcall {
  /* The C function of its native method, or 0 outside one. */
  word function;
  /* Whether that may be a framework's, and may call libraries that its own is not linked to. */
  int is_frameworks, looks_up;
};

/* Offsets beside those of hotspot.h, which taking stacks needs too. */
extern struct more_layout {
  int64_t method_size, method_flags, stack_base, os_thread, system_id;
} more;

/* The thread may have moved on, to a frame that a sanitizer has marked. */
__attribute__((no_sanitize("address"))) static inline word stack_word(word address) {
  return __atomic_load_n((word *)address, __ATOMIC_ACQUIRE);
}

/* Precedes the rest. False if this JVM is not laid out as they need. */
int downcall_prepare(void);
/* Takes a jvm_thread, as all here. Where its Java frames end, or 0 while it runs Java code. */
word downcall_java_sp(word thread);
struct downcall downcall_innermost(word thread);
/* The innermost that may be a framework's and has called back into the Java code whose frames end there. */
struct downcall downcall_below_callback(word thread, word sp);
/* Whether that part of a stack may return through an upcall of the FFM API. */
int downcall_has_upcall(word from, word end);
/* Stays the same while the thread stays in one call. Two calls with one fingerprint have one stack. */
uint64_t downcall_fingerprint(word thread);
/* Takes the system's id. 0 for a thread that runs. */
word downcall_blocked_sp(int32_t id);

#endif
