/* Hashes a program's memory, in no more than a hundredth of the time. */
#ifndef GPUAGENT_FINGERPRINT_H
#define GPUAGENT_FINGERPRINT_H

#include "library.h"

/* No hash is one of these. */
enum { NO_TIME_LEFT, UNREADABLE };

/* Of at least 4 KiB. The memory of a Java array is sure to be there, and any other is probed. */
struct memory {
  const uint8_t *start;
  word bytes;
  int is_array;
};

/* Of 2 KiB, from all over it. */
uint64_t fingerprint_sample(struct memory memory);
/* Each has at most 64 MiB from all over it, and together they have all of it. */
word fingerprint_parts(struct memory memory);
uint64_t fingerprint_part(struct memory memory, word part);

#endif
