/** What the threads that feed a device do while it is idle. */
@NullMarked
package dev.gpuagent.instrumentation.idle;

import org.jspecify.annotations.NullMarked;
