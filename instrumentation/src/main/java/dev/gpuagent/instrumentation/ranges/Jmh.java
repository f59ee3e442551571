package dev.gpuagent.instrumentation.ranges;

import static dev.gpuagent.instrumentation.ranges.TestCall.argument;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.model.RangePaths;
import java.util.Collection;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The class that JMH generates for a benchmark. One method runs a thread's iteration, and calls a
 * stub for the part that JMH times. The rest, which is fixtures and waiting for the other threads,
 * counts as warm-up.
 */
final class Jmh implements TestFramework {
  static final String GENERATED = "_jmhTest";

  private static final String CONTROL = "(Lorg/openjdk/jmh/runner/InfraControl;";
  private static final String ITERATION = CONTROL + "Lorg/openjdk/jmh/infra/ThreadParams;)";

  private final Members members;

  Jmh(Members members) {
    this.members = members;
  }

  @Override
  public TestCall.@Nullable Naming namingOf(String className, Rewriter.Method method) {
    if (method.descriptor().startsWith(ITERATION)) {
      return arguments -> nameOf(argument(arguments, 1)) + RangePaths.WARM_UP;
    }
    return method.descriptor().startsWith(CONTROL) && method.name().endsWith("_jmhStub")
        ? new Stub()
        : null;
  }

  private final class Stub implements TestCall.Repeating {
    @Override
    public @Nullable String of(Arguments arguments) throws ReflectiveOperationException {
      Object control = argument(arguments, 1);
      Object iteration = requireNonNull(members.field(control, "iterationParams"));
      return ((Enum<?>) members.get(iteration, "getType")).name().equals("MEASUREMENT")
          ? nameOf(control)
          : null;
    }

    /** A single shot leaves it 0. */
    @Override
    public long operations(Arguments arguments) throws ReflectiveOperationException {
      return ((Number) requireNonNull(members.field(argument(arguments, 2), "measuredOps")))
          .longValue();
    }
  }

  private String nameOf(Object control) throws ReflectiveOperationException {
    Object benchmark = requireNonNull(members.field(control, "benchmarkParams"));
    StringJoiner parameters = new StringJoiner(", ", "(", ")").setEmptyValue("");
    for (Object key : (Collection<?>) members.get(benchmark, "getParamsKeys")) {
      parameters.add(key + "=" + members.call(benchmark, "getParam", String.class, (String) key));
    }
    return members.get(benchmark, "getBenchmark") + parameters.toString();
  }
}
