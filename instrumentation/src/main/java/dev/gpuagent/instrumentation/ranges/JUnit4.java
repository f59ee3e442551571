package dev.gpuagent.instrumentation.ranges;

import static dev.gpuagent.instrumentation.ranges.TestCall.argument;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Arguments;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** JUnit 4's runners, and the tests of JUnit 3 that it runs. */
final class JUnit4 implements TestFramework {
  private static final String PARAMETERIZED = "org.junit.runners.Parameterized";

  /** As {@code Object.toString} gives it. */
  private static final String HASH = "@\\p{XDigit}{4,8}\\b";

  private final Members members;

  /** The runner of one set of parameters knows only a name that may be made of them. */
  private final Map<Object, Integer> indexOfRunner =
      Collections.synchronizedMap(new WeakHashMap<>());

  JUnit4(Members members) {
    this.members = members;
  }

  @Override
  public TestCall.@Nullable Naming namingOf(String className, Rewriter.Method method) {
    return switch (className.substring(className.lastIndexOf('/') + 1) + "." + method.name()) {
      case "ParentRunner.run" -> this::nameOfClass;
      case "ParentRunner.runLeaf" -> this::nameOfTest;
      case "TestResult.run" -> this::nameOfTestCase;
      case "FailOnTimeout$CallableStatement.call", "FailOnTimeout$StatementThread.run" ->
          TestCall.INHERITED;
      default -> null;
    };
  }

  private @Nullable String nameOfClass(Arguments arguments) throws ReflectiveOperationException {
    Object runner = argument(arguments, 0);
    for (Class<?> type = runner.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(PARAMETERIZED)) {
        numberChildren(runner);
      }
    }
    return members.find(runner, "getTestClass", "getJavaClass") instanceof Class<?> testClass
        ? testClass.getName()
        : null;
  }

  /** A filter leaves this list as it is, so a test has its index when it runs alone too. */
  private void numberChildren(Object runner) throws ReflectiveOperationException {
    int index = 0;
    for (Object child : (List<?>) requireNonNull(members.field(runner, "runners"))) {
      indexOfRunner.put(child, index++);
    }
  }

  private String nameOfTest(Arguments arguments) throws ReflectiveOperationException {
    Object description = argument(arguments, 2);
    String testClass = (String) members.get(description, "getClassName");
    if (!(members.find(description, "getMethodName") instanceof String method)) {
      return testClass;
    }
    Integer index = indexOfRunner.get(argument(arguments, 0));
    int bracket = method.indexOf('[');
    if (index != null && bracket > 0) {
      return testClass + "." + method.substring(0, bracket) + "[" + index + "]";
    }
    return testClass + "." + (method.contains("@") ? method.replaceAll(HASH, "") : method);
  }

  private String nameOfTestCase(Arguments arguments) throws ReflectiveOperationException {
    Object test = argument(arguments, 1);
    Object method = members.find(test, "getName");
    return test.getClass().getName() + (method == null ? "" : "." + method);
  }
}
