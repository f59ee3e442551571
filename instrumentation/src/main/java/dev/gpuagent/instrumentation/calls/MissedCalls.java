package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.RecordSink;
import java.util.Arrays;
import java.util.Objects;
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

  /** The latest fault that has not been booked. */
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

  /**
   * RecordSink those since the last time, and closes the session's door if the fault is a lasting
   * one.
   */
  public void book(RecordSink sink, Session session) {
    Throwable latest;
    long calls;
    long operations = 0;
    synchronized (counts) {
      latest = fault[0];
      if (latest == null) {
        return;
      }
      calls = counts[Intercepted.CALL];
      for (int api = 0; api < session.backends.size(); api++) {
        long withWork = counts[Intercepted.workOf(api)];
        if (session.backends.get(api).losesWorkOfMissedCalls()) {
          operations += withWork;
        } else {
          calls += withWork;
        }
      }
      sink.faults.costly = latest;
      sink.announced += operations;
      Arrays.fill(counts, 0);
      fault[0] = null;
    }
    sink.lose(Loss.Kind.DROPPED, Faults.LOST, operations, null);
    sink.lose(
        Loss.Kind.UNRECORDED, "calls that a fault kept the agent from recording", calls, null);
    String place = latest + " at " + Arrays.stream(latest.getStackTrace()).limit(2).toList();
    boolean again =
        !Faults.isPassing(latest)
            && sink.operations() == operationsAtLastLook
            && Objects.equals(struckAt, place);
    strikes = again ? strikes + calls + operations : 0;
    struckAt = place;
    operationsAtLastLook = sink.operations();
    if (strikes >= STRIKES && session.closedBy == null) {
      session.closedBy = latest;
      sink.faults.stop("no more calls are recorded", latest);
    }
  }
}
