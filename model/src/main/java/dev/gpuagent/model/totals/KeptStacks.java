package dev.gpuagent.model.totals;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import java.util.HashMap;
import java.util.Map;

/** Stacks, which share one copy of each frame. */
final class KeptStacks extends Kept<CallPath> {
  private final Map<Frame, Frame> frames = new HashMap<>();

  KeptStacks(int hashBits) {
    super(hashBits, path -> false, path -> Integer.BYTES * path.frames().size());
  }

  @Override
  CallPath copyOf(CallPath path) {
    return new CallPath(path.frames().stream().map(this::share).toList());
  }

  @Override
  void dropUnused() {
    super.dropUnused();
    frames.clear();
    entries.keySet().forEach(path -> path.frames().forEach(this::share));
  }

  private Frame share(Frame frame) {
    Frame known = frames.putIfAbsent(frame, frame);
    bytes += known == null ? ENTRY_BYTES : 0;
    return known == null ? frame : known;
  }
}
