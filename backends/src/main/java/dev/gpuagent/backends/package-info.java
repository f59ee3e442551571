/** What a GPU API must give, and what the APIs share. */
@NullMarked
package dev.gpuagent.backends;

import org.jspecify.annotations.NullMarked;
