package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** Tries a way of hashing stacks on some known ones, before it is trusted. */
final class SelfCheck {
  /** What StackWalker sees of this class's part of a stack, and the stack's hash. */
  private record Sample(String walked, long hash) {}

  private final LongSupplier hashOfCurrentStack;

  private SelfCheck(LongSupplier hashOfCurrentStack) {
    this.hashOfCurrentStack = hashOfCurrentStack;
  }

  /**
   * Stacks that differ in a line, a method or far down must not hash alike. Equal ones must at
   * least sometimes: the JIT compiler can come between two.
   */
  static boolean passes(LongSupplier hashOfCurrentStack) {
    List<Sample> samples = new SelfCheck(hashOfCurrentStack).samples();
    Map<Long, String> seen = new HashMap<>();
    for (Sample sample : samples) {
      if (sample.hash == 0
          || !requireNonNullElse(seen.put(sample.hash, sample.walked), sample.walked)
              .equals(sample.walked)) {
        return false;
      }
    }
    return seen.size() < samples.size();
  }

  private List<Sample> samples() {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      samples.add(descend(40));
      samples.add(descend(40));
      samples.add(descend(41));
      samples.add(descendAside());
    }
    return samples;
  }

  private Sample descendAside() {
    return descend(39);
  }

  private Sample descend(int levels) {
    if (levels > 0) {
      return descend(levels - 1);
    }
    StringBuilder walked = new StringBuilder();
    StackWalker.getInstance()
        .forEach(
            frame -> {
              if (frame.getClassName().equals(SelfCheck.class.getName())) {
                walked.append(frame.getMethodName()).append(frame.getByteCodeIndex());
              }
            });
    return new Sample(walked.toString(), hashOfCurrentStack.getAsLong());
  }
}
