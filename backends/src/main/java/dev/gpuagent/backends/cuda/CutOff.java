package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordSink;

/** Tells the records of calls after the recording's end, as CUPTI goes on a little longer. */
final class CutOff {
  private final RecordSink sink;

  /** Of the latest call from before the cut-off, or 0. These ids rise with each call, and wrap. */
  private int latestCorrelation;

  CutOff(RecordSink sink) {
    this.sink = sink;
  }

  /** Takes a call with one of its records. */
  void joined(FlatRecord call, FlatRecord found) {
    if (call.endNs <= sink.cutOffNs && isAfterAllCalls(found)) {
      latestCorrelation = Unjoined.correlationOf(found);
    }
  }

  /** Work without times has that of its record's coming, which fits only the unfinished. */
  boolean excludes(FlatRecord found) {
    return found.startNs > sink.cutOffNs
        && (found.untimedBecause == 0
            || sink.symbols.names.get(found.untimedBecause).equals(DeviceTimer.UNFINISHED))
        && isAfterAllCalls(found);
  }

  private boolean isAfterAllCalls(FlatRecord found) {
    return latestCorrelation == 0 || Unjoined.correlationOf(found) - latestCorrelation > 0;
  }
}
