package dev.gpuagent.analysis.fold;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.SiteRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps one copy of each stack and frame. Past its limit, a new stack folds into its call site. */
final class Stacks {
  static final CallPath OTHERS = new CallPath(List.of(Frame.OTHERS));

  private static final int PATH_BYTES = 100;
  private static final int FRAME_BYTES = 150;

  private final Map<CallPath, CallPath> paths = new HashMap<>();
  private final Map<Frame, Frame> frames = new HashMap<>();
  private final SiteRules rules;
  private final long maxBytes;
  private long bytes;

  Stacks(SiteRules rules, long maxBytes) {
    this.rules = rules;
    this.maxBytes = maxBytes;
  }

  CallPath kept(CallPath path) {
    CallPath known = paths.get(path);
    return known != null ? known : bytes < maxBytes / 2 ? add(path) : siteOf(path);
  }

  CallPath siteOf(CallPath path) {
    Frame site = rules.callSite(path);
    if (site == null || site.equals(Frame.OTHERS)) {
      return site == null ? CallPath.NONE : OTHERS;
    }
    CallPath folded = new CallPath(List.of(site, Frame.OTHER_STACKS));
    CallPath known = paths.get(folded);
    return known != null ? known : bytes < maxBytes ? add(folded) : OTHERS;
  }

  private CallPath add(CallPath path) {
    List<Frame> shared = new ArrayList<>();
    for (Frame frame : path.frames()) {
      Frame known = frames.putIfAbsent(frame, frame);
      shared.add(known == null ? frame : known);
      bytes += Integer.BYTES + (known == null ? FRAME_BYTES + frame.function().length() : 0);
    }
    CallPath copy = new CallPath(shared);
    paths.put(copy, copy);
    bytes += PATH_BYTES;
    return copy;
  }
}
