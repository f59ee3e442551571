/** Ranges and a meter for programs that run under gpuagent. Without it they do nothing. */
@NullMarked
package dev.gpuagent.api;

import org.jspecify.annotations.NullMarked;
