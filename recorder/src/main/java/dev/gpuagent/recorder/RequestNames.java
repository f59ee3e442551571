package dev.gpuagent.recorder;

import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells when a request's name can be used. For the holder of the recorder's lock. */
final class RequestNames {
  static final String RENAMED =
      "requests that were renamed when some of their work had been counted under the old name";

  /** The energy fit waits twice as long for late work. */
  static final long PATIENCE_NS = 10_000_000_000L;

  /** For a name with which requests have always ended, so that the live views lag little. */
  static final long BRIEF_PATIENCE_NS = 1_000_000_000;

  private static final int KNOWN_NAMES = 1024;

  /** As of the last step. */
  long nowNs = System.nanoTime();

  private final Map<String, Boolean> isFinal = new HashMap<>();

  /** Whether there is no point in waiting for another name. */
  boolean isSure(@Nullable OpenRequest request) {
    return request == null
        || request.ended
        || request.earlyName != null
        || nowNs - request.startNs
            > (isFinal.getOrDefault(request.name, false) ? BRIEF_PATIENCE_NS : PATIENCE_NS);
  }

  /** With the name that the request has now, under which work is about to be counted. */
  String named(String path, @Nullable OpenRequest request) {
    if (request == null) {
      return RangePaths.named(path, Text.OTHERS);
    }
    boolean ended = request.ended;
    String name = request.name;
    request.earlyName = ended || request.earlyName != null ? request.earlyName : name;
    return RangePaths.named(path, name);
  }

  /** Follows the last of a request's work. */
  void finish(OpenRequest request, Losses losses) {
    if (!request.ended || !request.hasCalls) {
      return;
    } else if (isFinal.size() >= KNOWN_NAMES) {
      isFinal.clear();
    }
    isFinal.putIfAbsent(request.name, true);
    if (request.formerName != null) {
      isFinal.put(request.formerName, false);
    }
    if (request.earlyName != null && !request.earlyName.equals(request.name)) {
      request.earlyName = request.name;
      losses.add(Loss.Kind.UNRECORDED, RENAMED, 1);
    }
  }
}
