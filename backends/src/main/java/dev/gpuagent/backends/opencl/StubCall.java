package dev.gpuagent.backends.opencl;

import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import org.jspecify.annotations.Nullable;

/**
 * Sends a binding's call through the function's stub, even if its pointer is older than the
 * recording. Command buffers are then followed in one place, whoever calls.
 */
record StubCall(ClFunction function) implements Handler.Silent {
  @Override
  public @Nullable Exit enter(Invocation call) {
    Arguments arguments = call.arguments();
    String name = function.entry.name();
    long stub =
        Platform.isLinux() && OwnLibrary.exists() ? Stubs.stubFor(name, arguments.function()) : 0;
    if (stub != 0) {
      arguments.set(arguments.count(), stub);
    } else if (function.causesWork()) {
      OpenClBackend.of(call)
          .unseen
          .tell("the program calls " + name + ", which only native interception records");
    }
    return null;
  }
}
