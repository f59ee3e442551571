/** Sources of ranges that need no change to the program: test frameworks and JMH. */
@NullMarked
package dev.gpuagent.instrumentation.ranges;

import org.jspecify.annotations.NullMarked;
