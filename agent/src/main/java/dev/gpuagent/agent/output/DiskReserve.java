package dev.gpuagent.agent.output;

import dev.gpuagent.recorder.Log;
import java.io.File;

/** The end of the disk, which the timeline leaves to others: 5% of it, and at most a GiB. */
final class DiskReserve {
  private static final long GIB = 1 << 30;

  /** What the timeline may write between two looks. */
  private static final long MARGIN_BYTES = 128 << 10;

  private final Log log;
  private boolean reached;

  /** How long the file was at the last look. */
  private long checkedBytes = -1;

  DiskReserve(Log log) {
    this.log = log;
  }

  boolean isReached() {
    return reached;
  }

  boolean isDue(long fileBytes) {
    return checkedBytes < 0 || Math.abs(fileBytes - checkedBytes) > MARGIN_BYTES / 2;
  }

  /** Others fill and clear the disk too. */
  void makeDue() {
    checkedBytes = -1;
  }

  /** Looks at the disk that the file is on. A pipe has none. */
  void check(File file, long fileBytes) {
    checkedBytes = fileBytes;
    long totalBytes = file.isFile() ? file.getTotalSpace() : 0;
    // Twice the margin to go on again, so that the timeline does not flicker.
    long neededBytes = Math.min(GIB, totalBytes / 20) + (reached ? 2 : 1) * MARGIN_BYTES;
    reached = totalBytes > 0 && file.getUsableSpace() < neededBytes;
    if (reached) {
      log.warn(
          "the disk is nearly full: the trace gets totals and no timeline until there is room");
    }
  }
}
