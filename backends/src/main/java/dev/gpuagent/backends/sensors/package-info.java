/** Reads devices' power sensors on a thread of its own, whoever makes them. */
@NullMarked
package dev.gpuagent.backends.sensors;

import org.jspecify.annotations.NullMarked;
