/** What the back ends share, and their life cycle within one recording. */
@NullMarked
package dev.gpuagent.backends;

import org.jspecify.annotations.NullMarked;
