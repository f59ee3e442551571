package dev.gpuagent.recorder;

import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells when a request's name can be used. For the holder of the recorder's lock. */
final class RequestNames {
  static final String RENAMED =
      "names of requests that came too late, so that some work of '%s' is under '%s'";

  /** The energy fit waits twice as long for late work. */
  static final long PATIENCE_NS = 10_000_000_000L;

  /** For one that is likely to keep its name, so that the live views lag little. */
  static final long BRIEF_PATIENCE_NS = 1_000_000_000;

  private static final int KNOWN_NAMES = 1024;
  private static final int EARLY_NAMES = 4;

  /** As of the last step. */
  long nowNs = System.nanoTime();

  /** What requests have ended as. It is empty where they have not agreed. */
  private final Map<Beginning, Optional<String>> endings = new HashMap<>();

  /** The stack of a request's first call nearly always tells its endpoint. */
  private record Beginning(String name, int path) {}

  /** Whether there is no point in waiting for another name. */
  boolean isSure(@Nullable OpenRequest request) {
    if (request == null || request.ended) {
      return true;
    }
    long ageNs = nowNs - request.startNs;
    return ageNs > PATIENCE_NS
        || (ageNs > BRIEF_PATIENCE_NS && foreseen(request).equals(Optional.of(request.name)));
  }

  /** With the likeliest name of the request, under which work is about to be counted. */
  String named(String path, @Nullable OpenRequest request) {
    if (request == null) {
      return RangePaths.named(path, Text.OTHERS);
    } else if (request.ended) {
      return RangePaths.named(path, request.name);
    }
    String name = foreseen(request).orElse(request.name);
    if (!request.earlyNames.contains(name) && request.earlyNames.size() < EARLY_NAMES) {
      request.earlyNames = Stream.concat(request.earlyNames.stream(), Stream.of(name)).toList();
    }
    return RangePaths.named(path, name);
  }

  /** Notes what it has ended as, once that and its first call are known. */
  void learnFrom(OpenRequest request) {
    if (!request.ended || !request.hasCalls) {
      return;
    } else if (endings.size() >= KNOWN_NAMES) {
      endings.clear();
    }
    Optional<String> ending = Optional.of(request.name);
    for (String name : List.of(request.name, request.formerName)) {
      endings.merge(
          new Beginning(name, request.firstPath),
          ending,
          (known, same) -> known.equals(ending) ? known : Optional.empty());
    }
  }

  /** Follows the last of a request's work. */
  void finish(OpenRequest request, Losses losses) {
    learnFrom(request);
    if (request.ended) {
      request.earlyNames.stream()
          .filter(early -> !early.equals(request.name))
          .forEach(
              early -> losses.add(Loss.Kind.UNRECORDED, RENAMED.formatted(request.name, early), 1));
      request.earlyNames = List.of();
    }
  }

  private Optional<String> foreseen(OpenRequest request) {
    return endings.getOrDefault(new Beginning(request.name, request.firstPath), Optional.empty());
  }
}
