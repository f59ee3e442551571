package dev.gpuagent.it.faults;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Lies in a copy of the agent's jar, whose code calls it wherever it could fail. */
public final class Injector {
  private static final long SEED = Long.getLong("seed", 0);
  private static final ThreadLocal<Injector> THREADS = ThreadLocal.withInitial(Injector::new);
  private static final AtomicInteger THROWN = new AtomicInteger();

  private final Random random = new Random(SEED + Thread.currentThread().getName().hashCode());
  private final Set<List<StackTraceElement>> stacks = new HashSet<>();
  private int countdown = 1;

  /** While the property "inject" is set. The property "injected" counts. */
  public static void maybeThrow() {
    Injector own = THREADS.get();
    if (--own.countdown > 0) {
      return;
    }
    own.countdown = 1500 + own.random.nextInt(6000);
    // A class that fails to initialise stays broken, which is a lasting fault.
    if (System.getProperty("inject") != null
        && StackWalker.getInstance()
            .walk(all -> all.noneMatch(frame -> frame.getMethodName().equals("<clinit>")))) {
      System.setProperty("injected", "" + THROWN.incrementAndGet());
      switch (own.random.nextInt(20)) {
        case 0 -> throw new OutOfMemoryError("injected");
        case 1, 2, 3, 4, 5, 6 -> throw new NoClassDefFoundError("injected");
        case 7, 8, 9, 10, 11, 12 -> throw new SecurityException("injected");
        default -> throw new StackOverflowError("injected");
      }
    }
  }

  /** Once under each stack, with enough calls between for a second attempt to get through. */
  public static void throwEverywhereOnce() {
    Injector own = THREADS.get();
    if (--own.countdown > 0 || System.getProperty("inject") == null) {
      return;
    }
    StackOverflowError fault = new StackOverflowError("injected");
    if (own.stacks.add(List.of(fault.getStackTrace()))) {
      own.countdown = 200;
      System.setProperty("injected", "" + THROWN.incrementAndGet());
      throw fault;
    }
  }

  public static void alwaysThrow() {
    if (System.getProperty("inject") != null) {
      throw new NoClassDefFoundError("injected");
    }
  }
}
