/** Events to Perfetto's trace format and back. The layout is described in docs/trace.md. */
@NullMarked
package dev.gpuagent.trace.perfetto;

import org.jspecify.annotations.NullMarked;
