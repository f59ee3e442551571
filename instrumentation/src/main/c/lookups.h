/*
 * Every library's dlsym leads to lookups.c, the JVM's included. A library is looked up in before it
 * is used, which is the moment to read what it imports.
 */
#ifndef GPUAGENT_LOOKUPS_H
#define GPUAGENT_LOOKUPS_H

#include "system.h"

/* Who hears of look-ups. When nobody does, every library is as it was. */
enum listener { DRIVERS = 1, GPU_USE = 2 };

void lookups_listen(enum listener listener);
void lookups_stop(enum listener listener);
int lookups_are_heard_by(enum listener listener);

/* In drivers.c and listener.c. They precede the look-up. */
void drivers_look(void *library, const void *caller);
void listener_look(void *library, const char *name, const void *caller);

/* In listener.c. Whether it is the JDK's code. */
int listener_is_jdks(const void *caller);
int listener_is_jdks_file(const char *path);
/* Whether that file's use of a GPU is no driver's or binding's. */
int listener_is_news(const char *path);
/* For a use that shows outside a look-up. Takes the APIs' requests. */
void listener_ask(int waits);

/* In nvtx_copies.c. 0 unless it is a copy of NVTX that asks for the agent. */
void *nvtx_entry_in(void *library, const char *name);

/* In signals.c and listener.c. They register their native methods. */
void signals_link(word env);
void listener_link(word env);

#endif
