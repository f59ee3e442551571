package dev.gpuagent.trace.model;

import org.jspecify.annotations.Nullable;

/**
 * One line of a Java stack.
 *
 * @param function the class and method, as {@code com.acme.Blur.apply}
 * @param line 0 when the class has no line numbers
 */
public record Frame(String function, @Nullable String file, int line, Origin origin) {

  /** Whose code a frame is, which decides whether it can be a call site. */
  public enum Origin {
    /** From the main class's jar or folder. */
    APPLICATION,
    LIBRARY,
    /** The JDK, a GPU binding, or a method named by {@code hook}. */
    PLATFORM
  }

  /** Spelled as in a stack trace, which IDE consoles turn into a link. */
  @Override
  public String toString() {
    String source = file == null ? "Unknown Source" : line > 0 ? file + ":" + line : file;
    return function + "(" + source + ")";
  }
}
