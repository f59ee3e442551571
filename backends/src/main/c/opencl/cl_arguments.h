/* The arguments of kernels, for both kinds of interception. Each function follows a call that worked. */
#ifndef GPUAGENT_CL_ARGUMENTS_H
#define GPUAGENT_CL_ARGUMENTS_H

#include "library.h"

typedef int32_t (*query)(word object, uint32_t name, size_t room, void *value, size_t *size);

/* clGetKernelInfo, clGetProgramInfo and clGetMemObjectInfo. */
struct queries {
  query kernel, program, memory;
};

/*
 * Takes the value if it has the size of a handle, for local memory its size, and else 0. Tells
 * whether that may be another than before.
 */
int cl_note_argument(word handle, uint32_t index, word value);
void cl_note_launch(word handle, struct queries ask);
/* A driver uses a handle again once it is released. */
void cl_note_release(word handle);

#endif
