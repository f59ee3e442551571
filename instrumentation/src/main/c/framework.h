/* A framework is the library that runs a native thread, with those that are linked to it. */
#ifndef GPUAGENT_FRAMEWORK_H
#define GPUAGENT_FRAMEWORK_H

#include "objects.h"

struct framework {
  uint64_t loads;
  /* Of the one that runs the thread. */
  char name[64];
  int count;
  struct span libraries[16];
};

/* The calling thread's. 0 if only the system's and the drivers' code is on its stack. */
const struct framework *framework_of_thread(void);
int framework_holds(const struct framework *framework, word address);

/* Whether it starts threads for anyone, as the C library does. */
int object_is_runtime(const struct object *object);
/* Whether it is neither that, nor the JDK's, a driver's or a binding's. */
int object_is_frameworks(const struct object *object);
/* Whether Java calls any function through it, as through JNA's. */
int object_is_bridge(const struct object *object);

#endif
