/** The commands that read traces: report, diff and merge. */
@NullMarked
package dev.gpuagent.agent.cli.traces;

import org.jspecify.annotations.NullMarked;
