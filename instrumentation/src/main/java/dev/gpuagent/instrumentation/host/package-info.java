/**
 * What the agent needs in order to live in another program's process: native code, memory, files.
 */
@NullMarked
package dev.gpuagent.instrumentation.host;

import org.jspecify.annotations.NullMarked;
