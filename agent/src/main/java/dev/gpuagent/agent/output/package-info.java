/** Where a recording's events go: trace files, and the analysis behind the summary. */
@NullMarked
package dev.gpuagent.agent.output;

import org.jspecify.annotations.NullMarked;
