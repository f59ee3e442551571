package dev.gpuagent.agent.output;

import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The memory that is held, which a new file repeats, as the one that told of it may be deleted. */
final class CarriedMemory {
  /** So much of a file stands for one holder, which with its stack takes far less. */
  private static final int FILE_BYTES = 4096;

  private final Map<Holder, Holding> latest = new HashMap<>();

  void add(Holding next) {
    if (next.live().count() == 0) {
      latest.remove(next.holder());
    } else {
      latest.put(next.holder(), next);
    }
  }

  /** The largest, as many as leave a file of this size room for the rest. */
  List<Holding> forFile(long maxBytes) {
    return latest.values().stream()
        .sorted(Comparator.comparingLong(held -> -held.live().bytes()))
        .limit(maxBytes / FILE_BYTES)
        .toList();
  }
}
