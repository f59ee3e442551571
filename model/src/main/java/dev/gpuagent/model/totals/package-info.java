/** The one table that adds operations up, and how it keeps to its size. */
@NullMarked
package dev.gpuagent.model.totals;

import org.jspecify.annotations.NullMarked;
