package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.TimeBins;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The time in which a device had nothing to do for one reason.
 *
 * @param count how often
 * @param atP10 the time, had it each time lasted its 10th percentile; likewise {@code atP90}
 * @param stacks the thread's stacks meanwhile. They add up to the time; an empty one is not known
 * @param lines the program's lines that samples found the thread in, the chief one first
 * @param overTime when, in nanoseconds into the recording; null for the slightest reasons
 */
public record IdleTime(
    Reason reason,
    long nanoseconds,
    long count,
    double atP10,
    double atP90,
    Map<CallPath, Long> stacks,
    List<Finding.Line> lines,
    @Nullable TimeBins overTime) {

  /** What the thread that launched the next operation was doing meanwhile. */
  public enum Cause {
    GC_PAUSE("The garbage collector had stopped the thread that launches the work."),
    COMPILING("The thread was building a program or loading a module."),
    BLOCKING_CALL("The thread was inside this GPU call, and the device had nothing left to do."),
    JAVA_CODE("The thread ran Java code between two GPU calls, with no work queued."),
    NATIVE_CODE(
        "The thread ran a library's native code between two GPU calls, with no work queued."),
    WAITING_FOR_WORK("The thread slept, was parked or waited for input. That is no fault."),
    LAUNCH_DELAY("The call had been made, and the driver had not yet started its work."),
    PROFILER(
        "The thread was in gpuagent's own code. The program does not lose this time without it."),
    UNKNOWN(
        "The next operation came from no known call, the device may have had work that is not recorded, or there were too many causes to keep.");

    public final String meaning;

    Cause(String meaning) {
      this.meaning = meaning;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether the program's own doing on the host kept the device waiting. */
    public boolean isHostWork() {
      return compareTo(NATIVE_CODE) <= 0;
    }
  }

  /**
   * A cause and its place.
   *
   * @param site the call that the thread was in, or the last one before it ran Java code
   * @param call that call's name
   * @param nextSite the call that ended the Java code or the pause
   * @param startUp whether it was before the process's first operation
   * @param library the chief one of the native code
   */
  public record Reason(
      Cause cause,
      @Nullable String site,
      @Nullable String call,
      @Nullable String nextSite,
      boolean startUp,
      @Nullable String library) {
    public Reason(
        Cause cause,
        @Nullable String site,
        @Nullable String call,
        @Nullable String nextSite,
        boolean startUp) {
      this(cause, site, call, nextSite, startUp, null);
    }

    Reason inNativeCodeOf(@Nullable String chief) {
      return new Reason(Cause.NATIVE_CODE, site, call, nextSite, startUp, chief);
    }

    Reason because(Cause other) {
      return new Reason(other, site, call, nextSite, startUp);
    }

    public String describe() {
      String between =
          site == null
              ? "before " + named(nextSite)
              : "between " + site + " and " + named(nextSite);
      return (startUp ? "at start-up, " : "")
          + switch (cause) {
            case GC_PAUSE -> "garbage collection " + between;
            case JAVA_CODE -> "Java code " + between;
            case NATIVE_CODE ->
                "native code " + (library == null ? "" : "in " + library + " ") + between;
            case WAITING_FOR_WORK -> "waiting for work " + between;
            case PROFILER -> "gpuagent's own work " + between;
            case COMPILING -> "compiling in " + call + " at " + named(site);
            case BLOCKING_CALL -> "blocked in " + call + " at " + named(site);
            case LAUNCH_DELAY -> "delay after " + call + " at " + named(site);
            case UNKNOWN -> "unknown cause";
          };
    }

    private static String named(@Nullable String site) {
      return site == null ? "an unknown line" : site;
    }
  }
}
