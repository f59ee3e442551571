/** Spark jobs that use OpenCL and know nothing of the agent. "// @name" marks the next line. */
@NullMarked
package dev.gpuagent.spark;

import org.jspecify.annotations.NullMarked;
