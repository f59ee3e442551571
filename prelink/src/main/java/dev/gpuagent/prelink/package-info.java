/** Runs in the build, and is not in the jar. */
@NullMarked
package dev.gpuagent.prelink;

import org.jspecify.annotations.NullMarked;
