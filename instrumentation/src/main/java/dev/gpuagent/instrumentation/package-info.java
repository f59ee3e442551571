/** Rewrites the bindings' classes, and connects their calls to a recording. */
@NullMarked
package dev.gpuagent.instrumentation;

import org.jspecify.annotations.NullMarked;
