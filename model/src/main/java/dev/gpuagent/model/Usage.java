package dev.gpuagent.model;

/** What is measured of each instance of a range. */
public enum Usage implements Labelled {
  /** The summed durations of its operations. */
  GPU,
  /** For how long its threads were blocked in calls that wait for the device. */
  WAIT,
  /** For how long it had work launched, of which none ran. */
  QUEUED,
  /** What its copies and fills moved. */
  BYTES;

  /** In traces and reports. */
  public String key() {
    return this == BYTES ? label() : label() + "_ns";
  }
}
