package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * One line of a Java stack.
 *
 * @param function the class and method, as {@code com.acme.Blur.apply}
 * @param line 0 when the class has no line numbers
 */
public record Frame(String function, @Nullable String file, int line, Origin origin) {

  /** The call site of whatever came after the table of stacks was full of call sites. */
  public static final Frame OTHERS = new Frame(Text.OTHERS, null, 0, Origin.APPLICATION);

  /** Stands for the callers of a call site, where they were not kept. */
  public static final Frame OTHER_STACKS = new Frame("(other stacks)", null, 0, Origin.PLATFORM);

  /** Tops the stack of a thread that waited while a framework's own thread made the call. */
  public static final Frame INFERRED = new Frame("(inferred)", null, 0, Origin.PLATFORM);

  private static final String THREAD = "(thread ";
  private static final String LIBRARY = "(library ";

  /** Whose code a frame is, which decides whether it can be a call site. */
  public enum Origin implements Labelled {
    /** From the main class's jar or folder. */
    APPLICATION,
    LIBRARY,
    /** The JDK, a GPU binding, or a method named by {@code hook}. */
    PLATFORM
  }

  /** The call site of work that has no Java stack. */
  public static Frame ofThread(String name) {
    return new Frame(THREAD + name + ")", null, 0, Origin.APPLICATION);
  }

  /** Stands for native code, above the frames of Java. */
  public static Frame ofLibrary(String file) {
    return new Frame(LIBRARY + file + ")", null, 0, Origin.PLATFORM);
  }

  public boolean isThread() {
    return function.startsWith(THREAD);
  }

  /** Null unless it stands for native code. */
  public @Nullable String library() {
    return function.startsWith(LIBRARY)
        ? function.substring(LIBRARY.length(), function.length() - 1)
        : null;
  }

  /** The class and method of a frame that is spelled as by {@link #toString}. */
  public static String functionOf(String spelled) {
    int bracket = spelled.indexOf('(');
    return bracket > 0 ? spelled.substring(0, bracket) : spelled;
  }

  /** Spelled as in a stack trace, which IDE consoles turn into a link. */
  @Override
  public String toString() {
    if (function.startsWith("(")) {
      return function;
    }
    String source = file == null ? "Unknown Source" : line > 0 ? file + ":" + line : file;
    return function + "(" + source + ")";
  }
}
