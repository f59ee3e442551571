/** Events to Perfetto's trace format and back. See docs/internals/trace-format.md. */
@NullMarked
package dev.gpuagent.trace.perfetto;

import org.jspecify.annotations.NullMarked;
