/** The native door: calls that C has seen go through the same handlers as the Java door's. */
@NullMarked
package dev.gpuagent.instrumentation.natives;

import org.jspecify.annotations.NullMarked;
