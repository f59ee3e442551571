package dev.gpuagent.backends;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.RangeCalls;
import dev.gpuagent.instrumentation.calls.Session;
import org.jspecify.annotations.Nullable;

/** A call of the {@code api} module, whose class Agent looks like a binding. */
record ApiCall(String function) implements Handler.Silent, Handler.Exit {
  @Override
  public Exit enter(Invocation call) {
    return this;
  }

  /** A function of a later module than this agent knows keeps its own result. */
  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    Session session = call.session();
    // An instance or a meter that began too early would lack some of its work.
    boolean mayMeasure = call.ranges().seesAllCalls.getAsBoolean();
    return switch (function) {
      case "openRange" -> RangeCalls.open(call, (String) argument(call, 0), null);
      case "openInstance" ->
          RangeCalls.open(
              call, (String) argument(call, 0), mayMeasure ? (String) argument(call, 1) : null);
      case "closeRange" -> {
        RangeCalls.close(call, argument(call, 0));
        yield null;
      }
      case "carryRanges" -> RangeCalls.carry(call);
      case "enterRanges" -> RangeCalls.enter(call, argument(call, 0));
      case "leaveRanges" -> {
        RangeCalls.leave(call, argument(call, 0));
        yield null;
      }
      case "startMeter" -> {
        session.catchUp();
        yield mayMeasure
            ? new Meter(session.recorder, session.part(Devices.class), (int[]) argument(call, 0))
            : result;
      }
      case "stopMeter" -> ((Meter) argument(call, 0)).stop(session::catchUp);

      default -> result;
    };
  }

  private static Object argument(Invocation call, int index) {
    return requireNonNull(call.arguments().pointer(index));
  }
}
