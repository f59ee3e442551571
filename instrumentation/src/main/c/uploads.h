/* Notices when the same bytes go to the same place again, and nothing has changed that place. */
#ifndef GPUAGENT_UPLOADS_H
#define GPUAGENT_UPLOADS_H

#include "library.h"

/* Repeat.java has the same. */
enum repeat { NO_REPEAT, UNCHANGED, UNLESS_WRITTEN };

/* What was done with a place since its last upload. The highest counts. */
enum use { UNKNOWN_USE, ONLY_READ, MAYBE_WRITTEN, WRITTEN };

/* Bytes of a buffer, or without one at an address, be that the host's or a device's. */
struct extent {
  word buffer, offset, bytes;
};

/* Follows a call that has worked, before the program hears of that. */
enum repeat uploads_add(struct extent place, const uint8_t *source);
void uploads_note_use(struct extent used, enum use use);
/* A kernel has run that may have been given any buffer. */
void uploads_note_unseen_use(void);
/* Whether it matters what kernels do with that buffer, or with 0, with any. */
int uploads_watch(word buffer);

#endif
