/** Native interception: records the calls that hooks in C have seen, below every binding. */
@NullMarked
package dev.gpuagent.instrumentation.natives;

import org.jspecify.annotations.NullMarked;
