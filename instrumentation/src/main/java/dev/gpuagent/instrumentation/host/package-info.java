/**
 * What the agent needs in order to live in another program's process: threads, native code, a log.
 */
@NullMarked
package dev.gpuagent.instrumentation.host;

import org.jspecify.annotations.NullMarked;
