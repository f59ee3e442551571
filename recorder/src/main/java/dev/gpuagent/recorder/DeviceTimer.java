package dev.gpuagent.recorder;

/**
 * Finds out what a device did, and tells the {@link RecordSink}. One thread at a time polls it: the
 * totals thread, or one of the program's that lends a hand.
 */
public interface DeviceTimer {
  /** What an operation is counted under if the recording ends first. */
  String UNFINISHED = "the work had not finished when the recording ended";

  /** The same, if there is no room to wait for it. */
  String CROWDED_OUT = "more work was waiting for the device than the option memory= has room for";

  /**
   * Takes calls of one lane and kind, whose work it is to time. It runs under the recorder's lock,
   * on any thread and even during a poll, so it must not call a driver.
   */
  void accept(Records calls, int from, int to);

  /**
   * Reports some thousand of the operations that have finished, without waiting for the device.
   *
   * @param hurry whether someone is waiting for {@link #isSettled}
   * @return whether it has more to do at once
   */
  boolean poll(boolean hurry);

  /** Whether work is under way, for which it must be polled on. */
  boolean isBusy();

  /** For one whose work may come without a call. */
  default long longestPauseNs() {
    return Long.MAX_VALUE;
  }

  /** Whether all work that was launched before that time has been reported. */
  boolean isSettled(long timeNs);

  /** For one that hears of allocations itself: it has told of all before that time. */
  default long memoryUntilNs() {
    return Long.MAX_VALUE;
  }

  /** Reports the rest, timed or not, and lets go of the driver's objects unless the JVM exits. */
  void close(boolean exiting);

  /** Lets go of what a record holds that will never reach it. Runs on any thread, with no lock. */
  default void abandon(FlatRecord record) {}
}
