/** Compares the profiles of two runs. */
@NullMarked
package dev.gpuagent.trace.diff;

import org.jspecify.annotations.NullMarked;
