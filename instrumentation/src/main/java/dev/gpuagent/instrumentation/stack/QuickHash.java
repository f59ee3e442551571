package dev.gpuagent.instrumentation.stack;

import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.recorder.Log;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of stack_hash.c: decides whether the hash of the JVM's own frames is used. It must
 * pass a check at the start, and one mismatch afterwards ends its use for the life of the JVM.
 */
public final class QuickHash {
  /**
   * A thread checks one call in this many against a Throwable. A prime keeps out of step with
   * loops.
   */
  public static final int CHECK_PERIOD =
      Math.max(1, Integer.getInteger("gpuagent.stacks.check", 4093));

  /**
   * The versions of Java that the stress test runs on. The self-check cannot vouch for another: it
   * meets no deoptimised frame and no unloaded class, where a changed layout would crash the JVM.
   */
  private static final Set<Integer> TESTED = Set.of(17, 21, 22, 23, 24, 25);

  private final Supplier<@Nullable String> starter;
  private final LongSupplier hasher;
  private final Log log;
  private final LongAdder checks = new LongAdder();
  private boolean tried;
  private volatile @Nullable String whyOff = "it has not started yet";

  public QuickHash(Log log) {
    this(QuickHash::startInC, QuickHash::hashFrames, log);
  }

  /** The starter says why the hasher cannot work, or gives null. */
  QuickHash(Supplier<@Nullable String> starter, LongSupplier hasher, Log log) {
    this.starter = starter;
    this.hasher = hasher;
    this.log = log;
  }

  /** Why this JVM's stacks cannot be hashed, as far as that is known without trying; or null. */
  public static @Nullable String whyUnsupported() {
    boolean tested =
        Platform.RESOURCE_PREFIX.equals("linux-x86-64")
            && TESTED.contains(Runtime.version().feature())
            && "OpenJDK 64-Bit Server VM".equals(System.getProperty("java.vm.name"))
            && !System.getProperty("java.vm.version", "").contains("jvmci");
    return OwnLibrary.get() == null
        ? OwnLibrary.whyMissing()
        : tested ? null : "the quick way is for OpenJDK 17 and 21 to 25 on Linux x86-64";
  }

  /** Takes some milliseconds, the first time. Calls meanwhile take the slower way. */
  public synchronized void start() {
    if (!tried) {
      tried = true;
      String problem = starter.get();
      whyOff = problem != null || SelfCheck.passes(hasher) ? problem : "it failed its self-check";
    }
  }

  /** For the option {@code verbose}. */
  public String describe() {
    String problem = whyOff;
    return problem == null
        ? "stacks are told apart by the JVM's own frames, which "
            + checks.sum()
            + " checks have confirmed"
        : "stacks are told apart by a Throwable at every call, and not the quick way: " + problem;
  }

  public boolean isOn() {
    return whyOff == null;
  }

  long ofCurrentThread() {
    return whyOff == null ? hasher.getAsLong() : 0;
  }

  public void checked(boolean agreed) {
    if (agreed) {
      checks.increment();
    } else {
      whyOff = "it once took one stack for another";
      log.warn(
          "the quick way to tell stacks apart made a mistake, and is off from now on: some calls so far may be on a wrong line");
    }
  }

  private static @Nullable String startInC() {
    String unsupported = whyUnsupported();
    if (unsupported != null) {
      return unsupported;
    }
    String lacking = Jvmti.connect() ? readLayout() : "tool interface";
    return lacking == null ? null : "this JVM lacks the expected " + lacking;
  }

  private static native @Nullable String readLayout();

  /** 0 for a frame that it cannot vouch for. Equal stacks may have different hashes. */
  private static native long hashFrames();
}
