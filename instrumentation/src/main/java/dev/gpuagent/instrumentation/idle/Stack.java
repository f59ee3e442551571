package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.model.CallPath;

/**
 * A thread's stack at one moment.
 *
 * @param inAgent whether it went on into the agent's code, which the path leaves out
 * @param nativeMethod the class and method that it was in, if that is a native one; else ""
 */
record Stack(CallPath path, boolean inAgent, String nativeMethod) {
  /** The name of the class through which rewritten code calls the agent. */
  static final String BRIDGE = "java.lang.GpuAgentBridge";
}
