/** Exact Java stacks, decoded once for each distinct path. */
@NullMarked
package dev.gpuagent.instrumentation.stack;

import org.jspecify.annotations.NullMarked;
