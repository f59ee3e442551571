package dev.gpuagent.instrumentation.ranges;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.RangeCalls;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.recorder.Feeders;
import org.jspecify.annotations.Nullable;

/** Keeps a range open while a framework's method runs. */
final class TestCall implements Handler.Silent {
  /** A framework makes a new thread for each timeout, from the thread of the test. */
  private static final ThreadLocal<@Nullable Running> RUNNING = new InheritableThreadLocal<>();

  /** For the method with which such a thread begins. */
  static final Naming INHERITED =
      arguments -> {
        Running test = RUNNING.get();
        return test == null || test.thread == currentThread() ? null : test.name;
      };

  private static final String UNKNOWN = ", as this version of their framework is not known: ";

  private final Naming naming;

  /** Gives the range's name, or null if the call is to have none. */
  interface Naming {
    @Nullable String of(Arguments arguments) throws ReflectiveOperationException;
  }

  /** For a call that repeats an operation, each of which is an instance of its range. */
  interface Repeating extends Naming {
    /** Asked when the call has ended. */
    long operations(Arguments arguments) throws ReflectiveOperationException;
  }

  private record Running(String name, long thread) {}

  TestCall(Naming naming) {
    this.naming = naming;
  }

  /** One that is not null. */
  static Object argument(Arguments arguments, int index) {
    return requireNonNull(arguments.pointer(index));
  }

  @Override
  public @Nullable Exit enter(Invocation call) {
    String name = nameOf(call);
    if (name == null) {
      return null;
    }
    Running before = RUNNING.get();
    RUNNING.set(new Running(name, currentThread()));
    Object range = RangeCalls.openOutermost(call, name, naming instanceof Repeating);
    return (ended, result) -> {
      RangeCalls.closeOutermost(ended, range, operationsOf(ended));
      RUNNING.set(before);
      return result;
    };
  }

  private @Nullable String nameOf(Invocation call) {
    try {
      return naming.of(call.arguments());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
      warn(call, "some tests get no range" + UNKNOWN + unknown);
      return null;
    }
  }

  private long operationsOf(Invocation call) {
    try {
      return naming instanceof Repeating repeating ? repeating.operations(call.arguments()) : 0;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
      warn(call, "some benchmarks count iterations, not operations" + UNKNOWN + unknown);
      return 0;
    }
  }

  private static void warn(Invocation call, String message) {
    // Without a session, no GPU is in use and nothing is lost.
    Session session = call.ranges().session();
    if (session != null) {
      session.log.warn(message);
    }
  }

  private static long currentThread() {
    return Feeders.idOf(Thread.currentThread());
  }
}
