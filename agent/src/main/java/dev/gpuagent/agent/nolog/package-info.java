/**
 * What the jar's libraries get in place of the JDK's logging. The first real logger would fix the
 * log manager and its configuration, perhaps before the program has chosen them.
 */
@NullMarked
package dev.gpuagent.agent.nolog;

import org.jspecify.annotations.NullMarked;
