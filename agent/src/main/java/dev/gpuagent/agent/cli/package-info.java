/** The command line. */
@NullMarked
package dev.gpuagent.agent.cli;

import org.jspecify.annotations.NullMarked;
