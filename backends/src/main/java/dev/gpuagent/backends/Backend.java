package dev.gpuagent.backends;

import dev.gpuagent.trace.model.EventSink;

/** Finds out what a device did. All methods run on the collector's thread. */
public interface Backend {
  /** What an operation is counted under if the recording ends first. */
  String UNFINISHED = "the work had not finished when the recording ended";

  /**
   * Reports what has finished, without waiting for the device.
   *
   * @param hurry whether someone is waiting for {@link #isSettled}
   */
  void poll(EventSink sink, boolean hurry);

  /** Whether all work that was launched before that time has been reported. */
  boolean isSettled(long timeNs);

  /** Reports the rest, timed or not, and lets go of the driver's objects unless the JVM exits. */
  void close(EventSink sink, boolean exiting);
}
