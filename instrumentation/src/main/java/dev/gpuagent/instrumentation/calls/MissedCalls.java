package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.Faults;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Calls that went ahead unrecorded because of a fault. The bridge writes to the arrays itself,
 * holding the monitor of the first.
 */
public final class MissedCalls {
  /** So many, with none recorded in between, make a fault a lasting one. */
  private static final int STRIKES = 32;

  /** By {@link Intercepted#stake}. */
  public final long[] counts = new long[Bridge.STAKE_MASK + 1];

  public final @Nullable Throwable[] fault = new Throwable[1];
  private long strikes;
  private String struckAt = "";
  private long operationsAtLastLook;

  /** The latest fault that has not been reported. */
  public @Nullable Throwable fault() {
    synchronized (counts) {
      return fault[0];
    }
  }

  void clear() {
    synchronized (counts) {
      Arrays.fill(counts, 0);
      fault[0] = null;
    }
    strikes = 0;
  }

  /** Reports those since the last time. After a lasting fault, the session only counts work. */
  public void report(Session session) {
    Throwable latest;
    long missed;
    synchronized (counts) {
      latest = fault[0];
      if (latest == null) {
        return;
      }
      session.recorder.faults.costly = latest;
      missed =
          report(counts, session, Faults.LOST, "calls that a fault kept the agent from recording");
      fault[0] = null;
    }
    long operations = session.recorder.sink.operations();
    String place = latest + " at " + Arrays.stream(latest.getStackTrace()).limit(2).toList();
    boolean again =
        !Faults.isPassing(latest) && operations == operationsAtLastLook && struckAt.equals(place);
    strikes = again ? strikes + missed : 0;
    struckAt = place;
    operationsAtLastLook = operations;
    if (strikes >= STRIKES && session.closedBy == null) {
      session.closedBy = latest;
      session.recorder.faults.stop("no more calls are recorded", latest);
    }
  }

  /** Moves the count of each stake into the losses, and gives their sum. */
  public static long report(long[] byStake, Session session, String whyDropped, String whichCalls) {
    long sum = 0;
    for (int api = -1; api < session.backends.size(); api++) {
      int stake = api < 0 ? Intercepted.CALL : Intercepted.workOf(api);
      long count = byStake[stake];
      boolean losesWork = api >= 0 && session.backends.get(api).losesWorkOfMissedCalls();
      session.recorder.losses.add(
          losesWork ? Loss.Kind.DROPPED : Loss.Kind.UNRECORDED,
          losesWork ? whyDropped : whichCalls,
          count);
      byStake[stake] = 0;
      sum += count;
    }
    return sum;
  }
}
