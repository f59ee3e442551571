package dev.gpuagent.backends.sensors;

import org.jspecify.annotations.Nullable;

/** Why a sensor cannot be found or read, in words for the user. */
public final class SensorException extends Exception {
  private static final long serialVersionUID = 1;

  enum Kind {
    LASTING,
    /** Another try may succeed, as when a card sleeps. */
    PASSING,
    /** Only another user may read it. */
    FORBIDDEN
  }

  final Kind kind;
  final String reason;

  SensorException(String reason) {
    this(Kind.LASTING, reason);
  }

  SensorException(Kind kind, String reason) {
    super(reason, null, false, false);
    this.kind = kind;
    this.reason = reason;
  }

  /** Of two failures, the one that tells more of whether to try again. */
  SensorException or(@Nullable SensorException earlier) {
    return earlier == null || (kind == Kind.PASSING && earlier.kind == Kind.LASTING)
        ? this
        : earlier;
  }
}
