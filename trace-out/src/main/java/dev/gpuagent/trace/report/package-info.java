/** A profile in the formats that people and programs read. */
@NullMarked
package dev.gpuagent.trace.report;

import org.jspecify.annotations.NullMarked;
