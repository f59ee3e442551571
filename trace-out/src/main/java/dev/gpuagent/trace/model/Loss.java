package dev.gpuagent.trace.model;

import java.util.Locale;

/** Counts what is missing from the recording, and says why. */
public record Loss(long timeNs, Kind kind, String reason, long count) implements Event {

  /** How much is known of what was lost. */
  public enum Kind {
    /** The call is in the trace, but its device time is not. */
    UNTIMED,
    /** Nothing of it is in the trace. */
    DROPPED,
    /** Something other than operations, which the reason names, is not in the trace. */
    UNRECORDED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
