/** Times OpenCL commands by their profiling events. */
@NullMarked
package dev.gpuagent.backends.opencl;

import org.jspecify.annotations.NullMarked;
