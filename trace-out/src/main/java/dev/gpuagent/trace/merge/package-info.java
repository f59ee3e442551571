/** Makes one trace of many, as they are read. */
@NullMarked
package dev.gpuagent.trace.merge;

import org.jspecify.annotations.NullMarked;
