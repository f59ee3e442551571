/** Small real GPU programs. Only {@link MeteredNBody} knows of the agent. */
@NullMarked
package dev.gpuagent.examples;

import org.jspecify.annotations.NullMarked;
