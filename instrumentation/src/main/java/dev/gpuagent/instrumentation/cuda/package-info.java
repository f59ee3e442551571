/** The tables of CUDA calls, by their C names and parameter positions. */
@NullMarked
package dev.gpuagent.instrumentation.cuda;

import org.jspecify.annotations.NullMarked;
