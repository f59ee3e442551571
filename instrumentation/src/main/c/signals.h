/* Keeps the JVM's signals with the JVM, where a driver's compiler would take them for a crash. */
#ifndef GPUAGENT_SIGNALS_H
#define GPUAGENT_SIGNALS_H

#include "objects.h"

/* In signals.c. Has a driver's library ask the agent when it wants a signal. */
void signals_patch(const struct object *object);

/* Undoes what drivers have done before they were patched. */
void signals_take_back(void);

/* In drivers.c. A signal handler may ask. */
int is_in_driver(word address);
int is_needed_by_driver(const struct object *object);

/* Finds the drivers that are loaded, and tells whether there is any. */
int drivers_find(void);

#endif
