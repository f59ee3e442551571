package dev.gpuagent.backends.cuda;

import org.jspecify.annotations.Nullable;

/** Whose status codes a function returns. */
enum Status {
  DRIVER,
  RUNTIME,
  LIBRARY,
  NONE;

  @Nullable String errorOf(@Nullable Object result, Cuda cuda) {
    if (this == NONE || !(result instanceof Integer code) || code == 0) {
      return null;
    }
    return this == DRIVER ? cuda.errorName(code) : "error " + code;
  }
}
