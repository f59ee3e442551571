package dev.gpuagent.backends;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.RangeCalls;
import dev.gpuagent.instrumentation.calls.Session;
import org.jspecify.annotations.Nullable;

/** The calls of the {@code api} module, whose class Agent is shaped like a binding. */
enum ApiCall implements Handler.Silent {
  OPEN_RANGE,
  OPEN_INSTANCE,
  CLOSE_RANGE,
  CARRY_RANGES,
  ENTER_RANGES,
  LEAVE_RANGES,
  START_METER,
  STOP_METER;

  static @Nullable Handler handlerOf(String function) {
    return switch (function) {
      case "openRange" -> OPEN_RANGE;
      case "openInstance" -> OPEN_INSTANCE;
      case "closeRange" -> CLOSE_RANGE;
      case "carryRanges" -> CARRY_RANGES;
      case "enterRanges" -> ENTER_RANGES;
      case "leaveRanges" -> LEAVE_RANGES;
      case "startMeter" -> START_METER;
      case "stopMeter" -> STOP_METER;
      default -> null;
    };
  }

  @Override
  public Exit enter(Invocation call) {
    Session session = call.session();
    return (same, result) ->
        switch (this) {
          case OPEN_RANGE -> RangeCalls.open(call, (String) argument(call, 0), null);
          case OPEN_INSTANCE ->
              RangeCalls.open(call, (String) argument(call, 0), (String) argument(call, 1));
          case CLOSE_RANGE -> {
            RangeCalls.close(call, argument(call, 0));
            yield null;
          }
          case CARRY_RANGES -> RangeCalls.carry(call);
          case ENTER_RANGES -> RangeCalls.enter(call, argument(call, 0));
          case LEAVE_RANGES -> {
            RangeCalls.leave(call, argument(call, 0));
            yield null;
          }
          case START_METER -> {
            session.catchUp();
            yield new Meter(
                session.recorder, session.part(Devices.class), (int[]) argument(call, 0));
          }
          case STOP_METER -> ((Meter) argument(call, 0)).stop(session::catchUp);
        };
  }

  private static Object argument(Invocation call, int index) {
    return requireNonNull(call.arguments().pointer(index));
  }
}
