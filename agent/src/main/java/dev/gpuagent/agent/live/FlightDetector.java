package dev.gpuagent.agent.live;

import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import java.util.function.Supplier;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Adds the {@link FlightEvents} once Flight Recorder has started, which it never causes. */
final class FlightDetector {
  private final Supplier<Snapshot> snapshots;
  private final Log log;
  private boolean waiting = true;
  private @Nullable FlightEvents events;

  FlightDetector(Supplier<Snapshot> snapshots, Log log) {
    this.snapshots = snapshots;
    this.log = log;
  }

  void check() {
    waiting = waiting && ModuleLayer.boot().findModule("jdk.jfr").isPresent();
    if (waiting && FlightRecorder.isInitialized()) {
      waiting = false;
      try {
        events = new FlightEvents(snapshots);
      } catch (RuntimeException | Error fault) {
        log.warn("Flight Recorder gets no GPU events, because " + Faults.describe(fault));
      }
    }
  }

  void close() {
    if (events != null) {
      events.close();
    }
  }
}
