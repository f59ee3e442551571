package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Tries a way of hashing stacks on some known ones, before it is trusted. */
final class SelfCheck {
  private static final int STACKS = 4;
  private static final int ROUNDS = 6;

  private final LongSupplier hashOfCurrentStack;

  private SelfCheck(LongSupplier hashOfCurrentStack) {
    this.hashOfCurrentStack = hashOfCurrentStack;
  }

  /**
   * Stacks that differ in a line, a method or far down must not hash alike. Equal ones must at
   * least sometimes: the JIT compiler can come between two.
   */
  static boolean passes(LongSupplier hashOfCurrentStack) {
    long[] hashes = new SelfCheck(hashOfCurrentStack).samples();
    Map<Long, Integer> stacks = new HashMap<>();
    for (int i = 0; i < hashes.length; i++) {
      if (hashes[i] == 0
          || requireNonNullElse(stacks.put(hashes[i], i % STACKS), i % STACKS) != i % STACKS) {
        return false;
      }
    }
    return stacks.size() < hashes.length;
  }

  private long[] samples() {
    long[] hashes = new long[ROUNDS * STACKS];
    for (int i = 0; i < hashes.length; i += STACKS) {
      hashes[i] = descend(40);
      hashes[i + 1] = descend(40);
      hashes[i + 2] = descend(41);
      hashes[i + 3] = descendAside();
    }
    return hashes;
  }

  private long descendAside() {
    return descend(39);
  }

  private long descend(int levels) {
    return levels > 0 ? descend(levels - 1) : hashOfCurrentStack.getAsLong();
  }
}
