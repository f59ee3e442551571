package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Invocation;

/** What an enqueue's handler carries across the native call. Its thread uses it again. */
final class ClCall {
  final Command command = new Command();

  /** Whether the agent asked for the call's event. */
  boolean suppliedEvent;

  static ClCall of(Invocation call) {
    return call.scratch(ClCall.class, ClCall::new);
  }
}
