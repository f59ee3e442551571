package dev.gpuagent.backends.sensors;

/** Why a sensor cannot be found or read, in words for the user. */
public final class SensorException extends Exception {
  private static final long serialVersionUID = 1;

  private final String reason;

  public SensorException(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
