/** Changes method bodies so that they report to the bridge. It knows nothing of GPUs. */
@NullMarked
package dev.gpuagent.instrumentation.rewrite;

import org.jspecify.annotations.NullMarked;
