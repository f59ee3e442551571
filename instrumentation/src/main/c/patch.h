/* Changes words in other libraries, which other tools may change too. */
#ifndef GPUAGENT_PATCH_H
#define GPUAGENT_PATCH_H

#include "objects.h"

/* Writes a word if it is as expected. Its page keeps the protection that it has. */
int patch_word(word *slot, word expected, word value);

/*
 * The hooks for one imported function. Libraries may reach it by different ways, where a tool has
 * changed their imports, so each way gets a hook of its own.
 */
enum { WAYS = 8 };
struct redirection {
  word hooks[WAYS];
  /* What each hook must call. The first is the function as the agent's own library reaches it. */
  word below[WAYS];
};
#if __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail))
#else
#define TAIL_CALL
#endif

#define EACH_WAY(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

void patch_import(const struct object *object, word *slot, struct redirection *to);

/* A hook that another tool has built on stays. */
void unpatch_import(word *slot, const struct redirection *from);

#endif
