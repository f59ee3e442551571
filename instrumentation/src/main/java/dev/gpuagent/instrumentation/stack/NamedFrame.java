package dev.gpuagent.instrumentation.stack;

import org.jspecify.annotations.Nullable;

/**
 * A frame with its class. The function is that class and the method, and the line as in a stack
 * trace.
 */
public record NamedFrame(Class<?> type, String function, @Nullable String file, int line) {
  private static final int NATIVE = -2;

  static NamedFrame ofMethod(Class<?> type, String method, @Nullable String file, int line) {
    return new NamedFrame(type, type.getName() + "." + method, file, line);
  }

  static NamedFrame of(StackWalker.StackFrame frame) {
    return ofMethod(
        frame.getDeclaringClass(),
        frame.getMethodName(),
        frame.getFileName(),
        frame.isNativeMethod() ? NATIVE : frame.getLineNumber());
  }

  public boolean isNative() {
    return line == NATIVE;
  }

  boolean isLambda() {
    return function.startsWith("lambda$", type.getName().length() + 1);
  }
}
