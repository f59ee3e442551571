/* Whether a Java thread is inside a framework. It has the same terms as downcall.h. */
#ifndef GPUAGENT_PRESENCE_H
#define GPUAGENT_PRESENCE_H

#include "framework.h"

/* One that is PERHAPS inside gets no work, and keeps any other from getting it. */
enum presence { OUTSIDE, PERHAPS, INSIDE };

/* What was last seen of one thread. It starts as zeros. */
struct sighting {
  uint64_t key;
  int64_t read_ns, holds_ns;
  enum presence presence;
  /* The function that had called back into Java when it stood at that place. */
  uint64_t place;
  word calling_back;
};

/* Takes a jvm_thread. */
enum presence presence_of(word thread, const struct framework *framework, struct sighting *last);

#endif
