/** Turns the oldest parts of a recording into totals of bounded size. */
@NullMarked
package dev.gpuagent.analysis.fold;

import org.jspecify.annotations.NullMarked;
