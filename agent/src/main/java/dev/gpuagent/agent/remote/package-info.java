/** What the command line and an agent in another JVM say to each other through the attach API. */
@NullMarked
package dev.gpuagent.agent.remote;

import org.jspecify.annotations.NullMarked;
