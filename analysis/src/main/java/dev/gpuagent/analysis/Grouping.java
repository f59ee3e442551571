package dev.gpuagent.analysis;

import dev.gpuagent.model.Labelled;
import java.util.Arrays;
import java.util.List;

/** A way to split the totals other than by call site. */
public enum Grouping implements Labelled {
  HOST,
  PROCESS,
  DEVICE,
  STAGE,
  RANGE,
  THREAD,
  KERNEL,
  /** Each of the program's methods, with all that it calls. */
  CALLER,
  /** Splits the host's time, and so has {@link CallRow}s and no groups. */
  CALL,
  /** Has {@link InstanceRow}s and no groups. */
  INSTANCE;

  public static List<Grouping> ofDeviceWork() {
    return Arrays.stream(values())
        .filter(grouping -> grouping != CALL && grouping != INSTANCE)
        .toList();
  }

  /** Whether its members are expected to do the same work, so that one can be a straggler. */
  public boolean hasPeers() {
    return this == HOST || this == PROCESS || this == DEVICE;
  }
}
