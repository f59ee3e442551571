/** The sensors of NVIDIA GPUs, through the driver's management library. */
@NullMarked
package dev.gpuagent.backends.nvml;

import org.jspecify.annotations.NullMarked;
