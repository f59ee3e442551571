/* A framework is the library that runs a native thread, with those that are linked to it. */
#ifndef GPUAGENT_FRAMEWORK_H
#define GPUAGENT_FRAMEWORK_H

#include "objects.h"

struct framework {
  uint64_t loads;
  int count;
  struct span libraries[16];
};

/* The calling thread's. 0 if only the system's and the drivers' code is on its stack. */
const struct framework *framework_of_thread(void);
int framework_holds(const struct framework *framework, word address);

#endif
