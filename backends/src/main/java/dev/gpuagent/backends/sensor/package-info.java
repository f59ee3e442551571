/** Reads devices' power sensors on a thread of its own, whoever makes them. */
@NullMarked
package dev.gpuagent.backends.sensor;

import org.jspecify.annotations.NullMarked;
