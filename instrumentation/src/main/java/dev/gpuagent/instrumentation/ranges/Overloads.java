package dev.gpuagent.instrumentation.ranges;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.StringJoiner;

/** Tells tests apart whose methods have one name. */
final class Overloads {
  private Overloads() {}

  /** With its parameters' types only if need be, so that a test keeps its name if they change. */
  static String nameOf(Class<?> testClass, Method test) {
    if (!hasOverload(testClass, test)) {
      return test.getName();
    }
    StringJoiner name = new StringJoiner(", ", test.getName() + "(", ")");
    for (Class<?> parameter : test.getParameterTypes()) {
      name.add(parameter.getSimpleName());
    }
    return name.toString();
  }

  /** A method without annotations is taken for a helper. */
  private static boolean hasOverload(Class<?> testClass, Method test) {
    for (Class<?> type = testClass; type != null; type = type.getSuperclass()) {
      for (Method other : type.getDeclaredMethods()) {
        if (other.getName().equals(test.getName())
            && !other.isSynthetic()
            && !Arrays.equals(other.getParameterTypes(), test.getParameterTypes())
            && other.getAnnotations().length > 0) {
          return true;
        }
      }
    }
    return false;
  }
}
