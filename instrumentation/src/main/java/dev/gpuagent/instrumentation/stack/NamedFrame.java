package dev.gpuagent.instrumentation.stack;

import org.jspecify.annotations.Nullable;

/** A frame that JVMTI has named, in the form that a walk gives. */
record NamedFrame(Class<?> type, String method, @Nullable String file, int line)
    implements StackWalker.StackFrame {
  /** The line of a native method, as in a stack trace. */
  private static final int NATIVE = -2;

  @Override
  public Class<?> getDeclaringClass() {
    return type;
  }

  @Override
  public String getClassName() {
    return type.getName();
  }

  @Override
  public String getMethodName() {
    return method;
  }

  @Override
  public @Nullable String getFileName() {
    return file;
  }

  @Override
  public int getLineNumber() {
    return line;
  }

  @Override
  public int getByteCodeIndex() {
    return -1;
  }

  @Override
  public boolean isNativeMethod() {
    return line == NATIVE;
  }

  @Override
  public StackTraceElement toStackTraceElement() {
    return new StackTraceElement(type.getName(), method, file, line);
  }
}
