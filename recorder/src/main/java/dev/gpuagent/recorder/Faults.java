package dev.gpuagent.recorder;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What has gone wrong in one part of a recording. A fault is passing if the program is short of
 * stack or heap, or if it does not come back. Noting one takes a write to a field: no call, class
 * or heap.
 */
public final class Faults {
  /** What an operation is counted under that a fault has cost. */
  public static final String LOST = "a fault kept the agent from recording them";

  /** The same fault so many times in a row is a lasting one. */
  private static final int STRIKES = 8;

  /** Resolves the class now, while that is still possible. */
  private static final Class<?> PASSING = VirtualMachineError.class;

  private static final long PAUSE_NS = 5_000_000;

  /** Each try on a full heap costs the program a collection. */
  private static final long HEAP_PAUSE_NS = 200_000_000;

  private static final int HEAP_PROBE_BYTES = 128 << 10;
  private static final int STACK_PROBE_FRAMES = 160;

  /** The latest fault that may have cost something. */
  public volatile @Nullable Throwable costly;

  private final Log log;
  private volatile @Nullable String stopped;
  private volatile byte @Nullable [] heapProbe;

  public Faults(Log log) {
    this.log = log;
  }

  /** Why what this part recorded is not complete, or null. */
  public @Nullable String reason() {
    Throwable fault = costly;
    return fault == null
        ? null
        : stopped == null ? describe(fault) : stopped + " because " + describe(fault);
  }

  /**
   * Runs a step on one of the agent's threads until it returns false. After a fault it tries again,
   * but for a lasting one, which it tells of in one line. Returns false then.
   *
   * @param loses whether a step that fails may have lost something
   */
  public boolean persist(String consequence, boolean loses, BooleanSupplier step) {
    Throwable latest = null;
    Throwable before = null;
    for (int strikes = 0; strikes < 2 * STRIKES; ) {
      try {
        if (latest != null
            && before != null
            && !Arrays.equals(latest.getStackTrace(), before.getStackTrace())) {
          strikes = 0;
        }
        if (latest != null && strikes >= STRIKES) {
          stop(consequence, latest);
          return false;
        } else if (latest != null) {
          recoverFrom(latest);
        }
        if (!step.getAsBoolean()) {
          return true;
        }
        latest = null;
        strikes = 0;
      } catch (Throwable fault) {
        before = latest;
        latest = fault;
        costly = loses ? fault : costly;
        strikes += fault instanceof VirtualMachineError ? 0 : 1;
      }
    }
    costly = latest;
    stopped = consequence;
    return false;
  }

  /** The same for several steps in turn. It goes no further than one that has a lasting fault. */
  public boolean persist(String consequence, List<BooleanSupplier> steps) {
    boolean going = true;
    for (int i = 0; going && i < steps.size(); i++) {
      going = persist(consequence, false, steps.get(i));
    }
    return going;
  }

  /** Tells of a lasting fault. */
  public void stop(String consequence, Throwable fault) {
    costly = fault;
    stopped = consequence;
    log.warn(consequence + " because " + describe(fault));
    log.detail(trace(fault));
  }

  boolean hasStopped() {
    return stopped != null;
  }

  public static boolean isPassing(Throwable fault) {
    return find(fault, PASSING) != null;
  }

  /** A clause that names the cause, and the remedy if there is one. */
  public static String describe(Throwable fault) {
    Throwable refusal = find(fault, SecurityException.class);
    if (refusal != null) {
      return "a security manager stopped the agent ("
          + refusal.getMessage()
          + "): grant its jar java.security.AllPermission";
    } else if (find(fault, StackOverflowError.class) != null) {
      return "the program was out of stack";
    } else if (find(fault, OutOfMemoryError.class) != null) {
      return "the JVM was out of memory";
    }
    return "the agent met a fault: "
        + fault
        + (fault.getCause() == null ? "" : ", from " + fault.getCause());
  }

  /** For the option {@code verbose}. */
  public static String trace(Throwable fault) {
    StringWriter text = new StringWriter();
    fault.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /**
   * Overflows now, on a thread of the program's that is short of stack. An overflow while a class
   * is initialised would spoil that class for good, and it may be one of the JDK's.
   */
  @SuppressWarnings("ReturnValueIgnored")
  public static void requireStack() {
    descend(STACK_PROBE_FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  /** The numbers live through the call, which keeps a compiled frame large. */
  private static long descend(
      int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
    return frames == 0
        ? 1
        : (((descend(frames - 1, b, c, d, e, f, g, h, a + 1) * a + b) * c + d) * e + f) * g + h;
  }

  private void recoverFrom(Throwable fault) {
    boolean heap = fault instanceof OutOfMemoryError;
    OwnThreads.pause(heap ? HEAP_PAUSE_NS : PAUSE_NS);
    heapProbe = heap ? new byte[HEAP_PROBE_BYTES] : heapProbe;
    heapProbe = null;
  }

  private static @Nullable Throwable find(Throwable fault, Class<?> type) {
    Throwable cause = fault;
    for (int depth = 0; cause != null && depth < STRIKES; depth++, cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return cause;
      }
    }
    return null;
  }
}
