package dev.gpuagent.instrumentation.ranges;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.RangeCalls;
import org.jspecify.annotations.Nullable;

/**
 * A library whose methods open and close ranges. There is one of each for the life of the JVM.
 * Class names have slashes.
 */
public interface RangeSource {
  /**
   * Whether the class is to be rewritten. It is asked about each of the program's classes while
   * that loads, so it must be quick and load no class itself.
   *
   * @param file null for a class that was loaded earlier
   */
  boolean concerns(String className, byte @Nullable [] file);

  /** Whether its classes may be in the boot loader, as those of another agent are. */
  default boolean mayBeAnAgent() {
    return false;
  }

  /**
   * What to do around a method of such a class, through {@link RangeCalls}; null for nothing. The
   * call's first argument is the receiver. It has no session, and comes also in a JVM that never
   * uses a GPU.
   */
  @Nullable Handler handlerOf(String className, Rewriter.Method method);
}
