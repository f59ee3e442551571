/** The life cycle of recordings in the program's JVM. */
@NullMarked
package dev.gpuagent.agent;

import org.jspecify.annotations.NullMarked;
