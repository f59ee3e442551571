/** The table of OpenCL calls, by their C names and parameter positions. */
@NullMarked
package dev.gpuagent.instrumentation.opencl;

import org.jspecify.annotations.NullMarked;
