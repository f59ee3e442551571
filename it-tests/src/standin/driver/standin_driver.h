// What the stand-in libcuda offers, beyond cuda.h, to the stand-in libcudart.
#pragma once

#include "machine/trace.h"

// Makes the device's primary context current, as cudaSetDevice does.
CUresult standin_bind_device(CUdevice device);

// The device of the thread's current context, even a destroyed one, and 0 if it has none.
CUdevice standin_bound_device(void);

// Sees to it that the thread has a usable context, as the runtime does before most calls.
CUresult standin_bind_context(void);

// The current context's module for the kernels and variables that are registered with the runtime.
CUresult standin_runtime_module(CUmodule *module);
