/* The arguments of kernels, for both kinds of interception. Each function follows a call that worked. */
#ifndef GPUAGENT_CL_ARGUMENTS_H
#define GPUAGENT_CL_ARGUMENTS_H

#include "library.h"

/* clGetKernelArgInfo and clGetMemObjectInfo. */
typedef int32_t (*argument_query)(word kernel, uint32_t index, uint32_t name, size_t room,
                                  void *value, size_t *size);
typedef int32_t (*memory_query)(word memory, uint32_t name, size_t room, void *value, size_t *size);

struct queries {
  argument_query argument;
  memory_query memory;
};

/*
 * Takes the value if it has the size of a handle, for local memory its size, and else 0. Tells
 * whether that may be another than before.
 */
int cl_note_argument(word handle, uint32_t index, word value);
void cl_note_launch(word handle, struct queries ask);
/* A driver uses a handle again once it is released. */
void cl_forget_arguments(word handle);

#endif
