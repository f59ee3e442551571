/** Changes method bodies so that they report to the bridge. It knows nothing of GPUs. */
@NullMarked
package dev.gpuagent.instrumentation.bytecode;

import org.jspecify.annotations.NullMarked;
