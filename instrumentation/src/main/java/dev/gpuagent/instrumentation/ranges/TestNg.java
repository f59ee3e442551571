package dev.gpuagent.instrumentation.ranges;

import static dev.gpuagent.instrumentation.ranges.TestCall.argument;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Arguments;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** TestNG 6 and 7. */
final class TestNg implements TestFramework {
  private final Members members;

  /** The next index of each repeated test that is under way. TestNG's own count is not exact. */
  private final Map<String, Integer> repetitions = new HashMap<>();

  TestNg(Members members) {
    this.members = members;
  }

  @Override
  public TestCall.@Nullable Naming namingOf(String className, Rewriter.Method method) {
    return switch (className.substring(className.lastIndexOf('/') + 1) + "." + method.name()) {
      case "ClassImpl.getDefaultInstance" -> this::nameOfConstruction;
      case "FactoryMethod.invoke" -> arguments -> classOf(argument(arguments, 0));
      case "Invoker.invokeConfigurationMethod", "ConfigInvoker.invokeConfigurationMethod" ->
          this::nameOfConfiguration;
      // A data provider runs in these.
      case "Invoker.invokeTestMethods", "TestInvoker.invokeTestMethods" ->
          arguments -> nameOf(argument(arguments, 1));
      case "Invoker.invokeMethod" ->
          arguments -> nameOfInvocation(argument(arguments, 2), arguments.number(4));
      case "TestInvoker.invokeMethod" ->
          arguments ->
              nameOfInvocation(
                  members.get(argument(arguments, 1), "getTestMethod"),
                  (Integer) members.get(argument(arguments, 1), "getParametersIndex"));
      case "InvokeMethodRunnable.run", "InvokeMethodRunnable.call" -> TestCall.INHERITED;
      default -> null;
    };
  }

  private @Nullable String nameOfConstruction(Arguments arguments)
      throws ReflectiveOperationException {
    Object testClass = argument(arguments, 0);
    return members.field(testClass, "m_defaultInstance") != null
        ? null
        : ((Class<?>) requireNonNull(members.field(testClass, "m_class"))).getName();
  }

  /** What runs around each test stays in that test's range. */
  private @Nullable String nameOfConfiguration(Arguments arguments)
      throws ReflectiveOperationException {
    Object method = argument(arguments, 2);
    return (Boolean) members.get(method, "isBeforeMethodConfiguration")
            || (Boolean) members.get(method, "isAfterMethodConfiguration")
        ? null
        : argument(arguments, 1).getClass().getName();
  }

  private String classOf(Object method) throws ReflectiveOperationException {
    return ((Class<?>) members.get(method, "getRealClass")).getName();
  }

  private String nameOf(Object test) throws ReflectiveOperationException {
    Class<?> testClass = (Class<?>) members.get(test, "getTestClass", "getRealClass");
    return testClass.getName()
        + "."
        + Overloads.nameOf(testClass, methodOf(test))
        + indexOfInstance(test);
  }

  /**
   * Empty unless a factory has made several. TestNG's own index is the same for all of one array,
   * and its getter may construct one more.
   */
  @SuppressWarnings("ReferenceEquality")
  private String indexOfInstance(Object test) throws ReflectiveOperationException {
    Object testClass = members.get(test, "getTestClass");
    // The class of a method's copy for a pool of threads holds them itself.
    Object held =
        testClass.getClass().getSimpleName().equals("NoOpTestClass")
            ? members.field(testClass, "m_instances")
            : members.field(
                requireNonNull(members.field(testClass, "iClass")),
                "m_instances",
                "identifiableObjects");
    List<?> all = held instanceof Object[] array ? Arrays.asList(array) : (List<?>) held;
    if (all == null || all.size() < 2) {
      return "";
    }
    Object instance = members.get(test, "getInstance");
    for (int i = 0; i < all.size(); i++) {
      Object each = all.get(i);
      while (each.getClass().getPackageName().equals("org.testng.internal")) {
        each = members.get(each, "getInstance");
      }
      if (each == instance) {
        return "[" + i + "]";
      }
    }
    return "";
  }

  private String nameOfInvocation(Object test, long row) throws ReflectiveOperationException {
    Method method = methodOf(test);
    boolean hasRows =
        members.find(test, "isDataDriven") instanceof Boolean driven
            ? driven
            : method.getParameterCount() > 0;
    String name = nameOf(test) + (hasRows ? "[" + row + "]" : "");
    int count = (Integer) members.get(test, "getInvocationCount");
    // The copies that a pool of threads runs count one invocation each.
    for (Annotation annotation : method.getAnnotations()) {
      if (annotation.annotationType().getName().equals("org.testng.annotations.Test")) {
        Method declared = annotation.annotationType().getMethod("invocationCount");
        count = Math.max(count, (Integer) declared.invoke(annotation));
      }
    }
    return count > 1 ? name + "[" + nextRepetition(name, count) + "]" : name;
  }

  private synchronized int nextRepetition(String name, int count) {
    int index = repetitions.merge(name, 1, Integer::sum) - 1;
    repetitions.remove(name, count);
    return index;
  }

  private Method methodOf(Object test) throws ReflectiveOperationException {
    return (Method) members.get(test, "getConstructorOrMethod", "getMethod");
  }
}
