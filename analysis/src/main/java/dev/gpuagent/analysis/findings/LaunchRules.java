package dev.gpuagent.analysis.findings;

import static dev.gpuagent.model.Units.bytes;
import static dev.gpuagent.model.Units.time;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Occupancy;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The rules on how kernels are launched. What a better launch would gain only a trial can tell. */
final class LaunchRules {
  /** Their makers have tuned them, and their users cannot. */
  private static final Pattern TUNED =
      Pattern.compile(
          "(?i)cutlass|cublas|cudnn|cusparse|cusolver|cufft|nccl|xmma|nvjet|flash_|\\bcub::|thrust::"
              + "|^(maxwell|pascal|volta|turing|ampere|hopper|sm\\d+)_");

  private static final double MATTERS = 0.1;

  /** Several kernels that run side by side fill a device together. */
  private static final double MOST_OVERLAP = 0.2;

  private static final long USUAL_GROUP = 256;

  private LaunchRules() {}

  static List<Draft> apply(
      Collection<CallStats> calls, Extrapolation run, UnaryOperator<String> shortName) {
    List<Draft> drafts = new ArrayList<>();
    for (CallStats call : calls) {
      for (CallStats.Underused its : call.underused.values()) {
        Place place = call.key.place();
        long allNs = run.of(place, its.deviceNs);
        if (run.of(place, call.savingOf(its.deviceNs)) >= MATTERS * run.wholeNs
            && canBeMended(its.chief, call)) {
          String evidence =
              evidence(its.chief, shortName.apply(its.chief.kernel()))
                  + " Such launches took %s.".formatted(time(allNs));
          drafts.add(
              Draft.of(
                      its.chief.rule(),
                      call,
                      run.of(place, call.savingOf(its.unusedNs)),
                      evidence,
                      null)
                  .advising(advice(its.chief))
                  .asUpperBound());
        }
      }
    }
    return drafts;
  }

  private static boolean canBeMended(Underuse launch, CallStats call) {
    if (launch.rule() == Rule.SMALL_GRID) {
      return call.deviceNs - call.aloneNs + call.overtakenNs <= MOST_OVERLAP * call.deviceNs
          && !launch.kernel().contains("nccl");
    }
    boolean isOwn = call.key.kind() == CallKind.LAUNCH || call.launchesGraphs;
    // Aparapi and the like let their users choose the group's size, but not what a thread takes.
    return isOwn
        && !TUNED.matcher(launch.kernel()).find()
        && (launch.rule() == Rule.SMALL_GROUPS || call.key.place().entry() == null);
  }

  private static String evidence(Underuse launch, String kernel) {
    Geometry geometry = launch.geometry();
    boolean cuda = isCuda(launch);
    long size = geometry.block() == null ? 0 : geometry.block().volume();
    String threads =
        Text.counted(size, cuda ? "thread" : "work-item", cuda ? "threads" : "work-items");
    return switch (launch.rule()) {
      case SMALL_GRID ->
          "%s ran as %s, on a device with %s %s."
              .formatted(
                  kernel,
                  size == 0
                      ? Text.counted(geometry.threads(), "work-item", "work-items")
                      : Text.counted(
                              geometry.threads() / size,
                              cuda ? "block" : "group",
                              cuda ? "blocks" : "groups")
                          + " of "
                          + threads,
                  launch.hardware().units(),
                  cuda ? "multiprocessors" : "compute units");
      case SMALL_GROUPS ->
          "%s ran in %s of %s. The device runs %s in step, so %s of its lanes were unused."
              .formatted(
                  kernel,
                  cuda ? "blocks" : "groups",
                  threads,
                  launch.lanes(),
                  percent(1 - (double) size / (double) launch.lanes()));
      default -> occupancyEvidence(launch, kernel);
    };
  }

  private static String occupancyEvidence(Underuse launch, String kernel) {
    Occupancy occupancy = requireNonNull(launch.occupancy());
    String reach = "%s can reach an occupancy of %s".formatted(kernel, percent(occupancy.share()));
    String spills =
        !Underuse.spills(launch.geometry())
            ? ""
            : " Each thread keeps %s in local memory: spilled registers, or an array that is indexed at run time."
                .formatted(bytes(requireNonNull(launch.geometry().number(Geometry.LOCAL))));
    if (!isHeldBack(launch)) {
      return reach + "." + spills;
    }
    Occupancy next = occupancy.slimmedFor(occupancy.blocks() + 1);
    Occupancy twice = occupancy.slimmedFor(2 * occupancy.blocks());
    return "%s, limited by its %s. That lifts to %s%s.%s"
        .formatted(
            reach,
            needs(occupancy, next, occupancy),
            lift(occupancy, next),
            twice.blocks() > next.blocks() ? ", and to " + lift(occupancy, twice) : "",
            spills);
  }

  private static String lift(Occupancy now, Occupancy slim) {
    return percent(slim.share()) + " at " + needs(now, slim, slim);
  }

  /** Of those that are less in {@code slim}, the values in {@code told}. */
  private static String needs(Occupancy now, Occupancy slim, Occupancy told) {
    List<String> needs = new ArrayList<>();
    if (slim.registers() < now.registers()) {
      needs.add(told.registers() + " registers a thread");
    }
    if (slim.sharedBytes() < now.sharedBytes()) {
      needs.add(told.sharedBytes() + " bytes of shared memory a block");
    }
    return needs.isEmpty() ? "share of shared memory" : String.join(" and ", needs);
  }

  private static String advice(Underuse launch) {
    return switch (launch.rule()) {
      case SMALL_GRID -> Rule.SMALL_GRID.advice;
      case SMALL_GROUPS -> {
        Long largest = launch.geometry().number(Geometry.MAX_GROUP);
        long most = Math.min(USUAL_GROUP, largest == null ? USUAL_GROUP : largest);
        yield Rule.SMALL_GROUPS.advice.formatted(
                launch.lanes(), most < launch.lanes() ? most : most - most % launch.lanes())
            + (isCuda(launch) ? "" : " A local size of null lets the driver choose.");
      }
      default -> occupancyAdvice(launch);
    };
  }

  private static String occupancyAdvice(Underuse launch) {
    Occupancy occupancy = requireNonNull(launch.occupancy());
    if (Underuse.spills(launch.geometry())) {
      return "Have each thread keep fewer values at once, and index its arrays by constants. If __launch_bounds__ or"
          + " -maxrregcount caps its registers, try a higher cap.";
    } else if (occupancy.limiter() == Occupancy.Limiter.REGISTERS) {
      return Rule.LOW_OCCUPANCY.advice;
    }
    return occupancy.sharedCapacity() < occupancy.on().sharedBytes()
        ? "Prefer a larger carveout of shared memory, or use less of it for each block."
        : "Use less shared memory for each block, as with smaller tiles, or give a block more threads.";
  }

  private static boolean isHeldBack(Underuse launch) {
    return Underuse.isHeldBack(
        requireNonNull(launch.occupancy()), launch.geometry(), launch.hardware());
  }

  private static boolean isCuda(Underuse launch) {
    return launch.geometry().number(Geometry.GROUP_MULTIPLE) == null;
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
