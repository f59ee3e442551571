package dev.gpuagent.instrumentation.stack;

import org.jspecify.annotations.Nullable;

/** A frame that a walk or JVMTI has named. Its line is as in a stack trace. */
public record NamedFrame(Class<?> type, String method, @Nullable String file, int line) {
  private static final int NATIVE = -2;

  static NamedFrame of(StackWalker.StackFrame frame) {
    return new NamedFrame(
        frame.getDeclaringClass(),
        frame.getMethodName(),
        frame.getFileName(),
        frame.isNativeMethod() ? NATIVE : frame.getLineNumber());
  }

  public boolean isNative() {
    return line == NATIVE;
  }

  String function() {
    return type.getName() + "." + method;
  }
}
