package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Frame;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rule {@code idle-gap}, for the idle time that no other rule has taken. */
final class IdleRule {
  private static final long MIN_IDLE_NS = 20_000_000;

  /** Every program loads classes and sets up. That is worth a word only once a person notices. */
  private static final long NOTABLE_START_UP_NS = 500_000_000;

  /** What was seen less often may not have happened where the timeline is missing. */
  private static final int RECURS = 3;

  private static final String IN_LIBRARY =
      "This time is inside %s. Give it more data in each call, or keep the device busy from another thread meanwhile.";

  /** The idle time that one change would mend. */
  private static final class Cause {
    final HotLines lines = new HotLines();
    Pieces chief;
    long chiefNs;
    long nanoseconds;
    long seenNs;
    long takenNs;
    long nativeNs;
    final List<Pieces> all = new ArrayList<>();

    Cause(Pieces first) {
      chief = first;
    }

    void add(Pieces pieces, long leftNs, long costNs) {
      long runningNs = pieces.workingNs();
      chief = leftNs > chiefNs ? pieces : chief;
      chiefNs = Math.max(chiefNs, leftNs);
      seenNs += leftNs;
      nativeNs += Math.round((double) leftNs * pieces.timeIn(StackSample.State.NATIVE) / runningNs);
      all.add(pieces);
      nanoseconds += costNs;
      takenNs += Math.round((double) (runningNs - leftNs) * costNs / leftNs);
      lines.add(pieces, Pieces.WORKING, (double) costNs / runningNs);
    }
  }

  private IdleRule() {}

  static List<Draft> apply(
      Map<Pieces, Long> unexplained, Extrapolation run, long activeNs, long wallNs) {
    Map<Object, Cause> causes = new LinkedHashMap<>();
    unexplained.forEach(
        (pieces, leftNs) -> {
          if (leftNs > 0 && hasRemedy(pieces.reason)) {
            boolean recurs = pieces.count >= RECURS && !pieces.reason.startUp();
            long costNs = recurs ? run.of(pieces.place, leftNs) : leftNs;
            causes
                .computeIfAbsent(keyOf(pieces), key -> new Cause(pieces))
                .add(pieces, leftNs, costNs);
          }
        });
    List<Draft> drafts = new ArrayList<>();
    for (Cause cause : causes.values()) {
      // Start-up is seen whole, even where the rest of the timeline is not.
      boolean startUp = cause.chief.reason.startUp();
      long wholeNs = startUp ? Math.max(activeNs, wallNs) : run.wholeNs;
      boolean large =
          cause.nanoseconds >= wholeNs / 10 || (!startUp && cause.seenNs >= activeNs / 10);
      if (large && cause.nanoseconds >= MIN_IDLE_NS) {
        drafts.add(draft(cause, wholeNs));
      }
    }
    return drafts;
  }

  /** A context and buffers must be made before the first launch, wherever the calls stand. */
  private static boolean hasRemedy(IdleTime.Reason reason) {
    return reason.cause().isHostWork()
        && !(reason.startUp() && reason.cause() == IdleTime.Cause.BLOCKING_CALL);
  }

  /** One slow method is one problem, whichever calls it runs between. So is the collector. */
  private static Object keyOf(Pieces pieces) {
    IdleTime.Reason reason = pieces.reason;
    HotLines own = new HotLines();
    own.add(pieces, Pieces.WORKING, 1);
    List<Finding.Line> lines = own.lines();
    if (reason.cause() == IdleTime.Cause.GC_PAUSE) {
      return List.of(reason.cause(), reason.startUp());
    }
    return lines.isEmpty() || reason.cause() == IdleTime.Cause.BLOCKING_CALL
        ? reason
        : List.of(
            reason.cause(),
            reason.startUp() && reason.cause() == IdleTime.Cause.COMPILING,
            Frame.functionOf(lines.get(0).frame()));
  }

  private static Draft draft(Cause cause, long wholeNs) {
    boolean java = cause.chief.reason.cause() == IdleTime.Cause.JAVA_CODE;
    IdleTime.Reason reason =
        2 * cause.nativeNs > cause.seenNs
            ? cause.chief.reason.inNativeCodeOf(Pieces.chiefLibrary(cause.all))
            : cause.chief.reason;
    Place place = cause.chief.place;
    // The evidence names a call already.
    List<Finding.Line> lines =
        cause.lines.lines().stream()
            .map(line -> java ? line : new Finding.Line(line.frame(), line.nanoseconds(), ""))
            .toList();
    String evidence =
        "The device was idle for %s of the time: %s."
                .formatted(Units.percent(cause.nanoseconds, wholeNs), reason.describe())
            + (cause.takenNs < cause.nanoseconds / 10
                ? ""
                : " Another " + Units.time(cause.takenNs) + " of that counts in other findings.")
            + (java && lines.isEmpty()
                ? " No samples tell whether the thread worked or waited."
                : "");
    String site = place.site();
    return new Draft(
        Rule.IDLE_GAP,
        // The Java code is not in whatever library the next call went through.
        java ? new Place(site, null, null, null) : place,
        cause.nanoseconds,
        evidence,
        java ? codeAdvice(reason, cause) : advice(reason, place),
        lines.isEmpty() && site != null
            ? List.of(new Finding.Line(site, cause.nanoseconds, ""))
            : lines,
        java ? List.of() : cause.chief.weights.keySet().stream().map(Pieces.Sight::path).toList(),
        cause.nanoseconds < (reason.startUp() ? NOTABLE_START_UP_NS : wholeNs / 100),
        reason,
        false);
  }

  /** The code of the framework that launches the work is not the user's to change. */
  private static String codeAdvice(IdleTime.Reason reason, Cause cause) {
    Place seen = Pieces.chief(cause.all, Pieces.WORKING, Pieces.Sight::place);
    String entry = cause.chief.place.entry();
    boolean inFramework =
        seen == null ? cause.chief.place.isForeign() : entry != null && entry.equals(seen.entry());
    if (inFramework) {
      return IN_LIBRARY.formatted(entry);
    } else if (reason.cause() == IdleTime.Cause.NATIVE_CODE) {
      String callee = requireNonNullElse(seen, cause.chief.place).callee();
      return IN_LIBRARY.formatted(requireNonNullElse(callee, "the library"));
    }
    return Rule.IDLE_GAP.advice;
  }

  private static String advice(IdleTime.Reason reason, Place place) {
    String entry = place.entry();
    return switch (reason.cause()) {
      case GC_PAUSE ->
          "Allocate less between launches, queue more work ahead, or use a collector with short pauses.";
      case COMPILING ->
          entry != null
              ? "Turn on the library's cache of compiled code if it has one, or call "
                  + entry
                  + " early, on another thread."
              : reason.startUp()
                  ? "Save the compiled binary and load it in later runs, or compile only the kernels that the run uses."
                  : "Compile on another thread while the device works, or load a binary that was compiled before.";
      case BLOCKING_CALL ->
          entry != null
              ? Rule.FEWER_CALLS.formatted(entry)
              : "Move this call out of the way of the launches, or queue work before making it.";
      default -> Rule.IDLE_GAP.advice;
    };
  }
}
