package dev.gpuagent.backends.opencl;

/**
 * Maps one device's clock to the host's, from the commands themselves: each was queued during its
 * call, which bounds the offset from both sides.
 */
final class DeviceClock {
  /** Real clocks drift less than one part in this. More means that the driver stamps late. */
  private static final long DRIFT_DIVISOR = 2000;

  /** An offset that is wrong by more than this means that the device's clock was set. */
  private static final long JUMP_NS = 1_000_000_000;

  private boolean calibrated;
  private long offsetNs;
  private long latestCallNs;

  void observe(long queuedOnDevice, long callStartNs, long callEndNs) {
    long lowest = callStartNs - queuedOnDevice;
    long excess = offsetNs - (callEndNs - queuedOnDevice);
    if (!calibrated || offsetNs < lowest || excess > JUMP_NS) {
      offsetNs = lowest;
    } else if (excess > 0) {
      offsetNs -= Math.min(excess, Math.max(0, callEndNs - latestCallNs) / DRIFT_DIVISOR);
    }
    latestCallNs = calibrated ? Math.max(latestCallNs, callEndNs) : callEndNs;
    calibrated = true;
  }

  long toHost(long deviceNs) {
    return deviceNs + offsetNs;
  }
}
