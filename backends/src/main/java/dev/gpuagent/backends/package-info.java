/** What a GPU API must give, which ones there are, and what they share. */
@NullMarked
package dev.gpuagent.backends;

import org.jspecify.annotations.NullMarked;
