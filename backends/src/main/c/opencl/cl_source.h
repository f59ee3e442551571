/*
 * Reads a kernel's parameters from its program's source. Most drivers tell of them only after a
 * build with -cl-kernel-arg-info, and may report each refusal to the program.
 */
#ifndef GPUAGENT_CL_SOURCE_H
#define GPUAGENT_CL_SOURCE_H

#include "library.h"

/* A bit for each of the first 32. One in neither is no pointer, or is hidden by a macro. */
struct parameters {
  uint32_t read_only, writable;
};

/*
 * Takes a bit for each parameter that the compiled kernel has. It blanks the source's comments.
 * What it declares several times is writable if it is in any.
 */
struct parameters cl_parameters_of(const char *kernel, uint32_t all, char *source);

#endif
