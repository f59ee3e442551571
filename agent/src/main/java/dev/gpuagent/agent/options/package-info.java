/** The agent's options. They are read in every JVM at start-up, so no regex is used here. */
@NullMarked
package dev.gpuagent.agent.options;

import org.jspecify.annotations.NullMarked;
