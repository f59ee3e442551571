/** How the APIs and the sensors tell {@code doctor} what they find. */
@NullMarked
package dev.gpuagent.backends.doctor;

import org.jspecify.annotations.NullMarked;
