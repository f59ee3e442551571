/** Finds one instance of a range on the timeline, by its id. */
@NullMarked
package dev.gpuagent.analysis.lookup;

import org.jspecify.annotations.NullMarked;
