package dev.gpuagent.instrumentation.ranges;

import static dev.gpuagent.instrumentation.ranges.TestCall.argument;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Arguments;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * JUnit 5 and 6. Their Vintage and TestNG engines run no task of this kind, and get their ranges
 * from {@link JUnit4} and {@link TestNg}.
 */
final class JUnitPlatform implements TestFramework {
  private final Members members;

  JUnitPlatform(Members members) {
    this.members = members;
  }

  @Override
  public TestCall.@Nullable Naming namingOf(String className, Rewriter.Method method) {
    if (className.endsWith("/NodeTestTask")) {
      return method.name().equals("execute") ? this::nameOf : null;
    }
    boolean beginsThread =
        method.name().startsWith("lambda$submitTask$")
            || method.name().startsWith("lambda$assertTimeoutPreemptively$");
    return beginsThread ? TestCall.INHERITED : null;
  }

  /** From the unique id, as a display name may hold any text of the test's arguments. */
  private @Nullable String nameOf(Arguments arguments) throws ReflectiveOperationException {
    Object node = requireNonNull(members.field(argument(arguments, 0), "testDescriptor"));
    StringBuilder name = new StringBuilder();
    StringBuilder indices = new StringBuilder();
    for (Object segment : (List<?>) members.get(node, "getUniqueId", "getSegments")) {
      String type = (String) members.get(segment, "getType");
      String value = (String) members.get(segment, "getValue");
      if (type.equals("engine")) {
        // A suite's ids begin with the suite's own.
        name.setLength(0);
      } else if (value.startsWith("#")) {
        indices.append('[').append(value, 1, value.length()).append(']');
      } else if (type.startsWith("nested-class")) {
        name.append('$').append(value);
      } else {
        name.append(name.isEmpty() ? "" : ".");
        name.append(value.endsWith(")") ? methodOf(node, value) : value);
      }
    }
    return name.isEmpty() ? null : name.append(indices).toString();
  }

  /** A dynamic test has it in a node above itself. */
  private String methodOf(Object node, String signature) throws ReflectiveOperationException {
    for (Object each = node; each != null; each = parentOf(each)) {
      if (members.find(each, "getTestMethod") instanceof Method method
          && members.find(each, "getTestClass") instanceof Class<?> testClass) {
        return Overloads.nameOf(testClass, method);
      }
    }
    return signature;
  }

  private @Nullable Object parentOf(Object node) throws ReflectiveOperationException {
    return ((Optional<?>) members.get(node, "getParent")).orElse(null);
  }
}
